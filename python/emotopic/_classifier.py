"""A classifier of texts that follows scikit-learn's conventions."""

import os
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import r2_score
from sklearn.utils import RegressorTags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._columns import by_position
from ._commands import run
from ._data import as_frame, text_column
from ._errors import InputError
from ._estimator import Estimator
from ._files import Files, StrPath
from ._model import Floats, Model
from ._results import Result

LISTS = (list, tuple, set, frozenset, np.ndarray)


def _label_frame(y: Any) -> pd.DataFrame:
    """As in scikit-learn, a list of equally long lists of numbers is a matrix."""
    if isinstance(y, list) and all(isinstance(row, list | tuple | np.ndarray) for row in y):
        numbers = all(not isinstance(value, str) for row in y for value in row)
        if numbers and len({len(row) for row in y}) == 1:
            y = np.array(y)
    return as_frame(y, "label")


def _holds_lists(labels: pd.DataFrame) -> bool:
    return any(isinstance(cell, LISTS) for cell in labels.iloc[:, 0])


def _outputs_of(model: Model, cell: Any) -> set[int]:
    """Those that a label or a list of labels stands for, however it is spelt."""
    return {model.find(str(label)) for label in (cell if isinstance(cell, LISTS) else [cell])}


def _gives_probabilities(self: "Classifier") -> bool:
    return getattr(self, "task_", self.label_type) != "rating"


class Classifier(ClassifierMixin, Estimator, command="train"):  # type: ignore[misc]
    """Learns labels, sets of labels or ratings from texts, and answers in the form of `y`.

    After `fit`, `task_` is "single", "multi" or "rating", `classes_` names the columns of
    `predict_proba`, and `result_` is what the `train` command gives.
    """

    label_type: str | None
    task_: str
    classes_: NDArray[Any]
    result_: Result
    _files: Files
    _name: str | None  # of a model from elsewhere, which stays where it is
    _columns: list[int]  # the model's output for each of `classes_`
    _matrix_type: str | None  # that of `y`, if it had a column for each label

    def fit(self, X: Any, y: Any, *, validation: Any = None, **rows: Any) -> "Classifier":
        """`y` has a label, a list of labels or a rating for each text, or a column for each label.

        `rows` may be `group=`, `topic=` or `appraisal=`, with a value for each row, and
        `validation` a pair (X, y). Rows without a text or a label are left out, with a note.
        """
        labels = _label_frame(y)
        options = self._options("train")
        if labels.shape[1] == 1 and labels.dtypes.iloc[0].kind != "f":
            options.setdefault("label_type", "multi" if _holds_lists(labels) else "single")
        data = self._table(X, labels)
        if validation is not None:
            held = self._table(validation[0], _label_frame(validation[1]))
            options["validation"] = held.set_axis(data.columns, axis=1)
        rows = by_position(rows, data.index)
        result = run("train", data, text=data.columns[0], label=data.columns[1:], **options, **rows)
        self._adopt(dict(result.files), None)
        self.result_ = result
        self._learn_form(labels)
        if self._matrix_type and not hasattr(y, "columns"):
            self.classes_ = np.arange(labels.shape[1])
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """An answer for each text; None or NaN where the text is missing."""
        answers = self._run(X)[1][:, self._columns]
        missing = np.isnan(answers[:, 0])
        if self.task_ == "rating":
            return answers[:, 0] if len(self._columns) == 1 else answers
        if self._matrix_type:
            return answers if missing.any() else answers.astype(self._matrix_type)
        if self.task_ == "single":
            chosen = self.classes_[answers.argmax(axis=1)]
        else:
            lists = (self.classes_[row == 1].tolist() for row in answers)
            chosen = np.fromiter(lists, object, len(answers))
        if missing.any():
            chosen = chosen.astype(object)
            chosen[missing] = None
        return np.asarray(chosen)

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_`; NaN where the text is missing."""
        scores = self._run(X)[0][:, self._columns].astype(np.float64)
        if self.task_ == "single":
            scores /= scores.sum(axis=1, keepdims=True)  # to 1 in double precision too
        return scores

    def predict_appraisals(self, X: Any) -> pd.DataFrame:
        """Each appraisal's probability or rating, from a model that was given `appraisal=`."""
        texts = text_column(X, self.text)
        outputs = self._open().outputs
        columns = [i for i, output in enumerate(outputs) if output["target"] == "appraisal"]
        if not columns:
            raise InputError("this model has no appraisals; pass `appraisal` to fit()")
        names = [outputs[column]["name"] for column in columns]
        return pd.DataFrame(self._run(texts)[0][:, columns], texts.index, names)

    def explain(self, X: Any) -> pd.DataFrame:
        """The answers with their reasons, as `emotopic predict --explain` gives them."""
        data = {"data": text_column(X, self.text), "text": "text"}
        return self._open().predict({**self._options("predict"), **data, "explain": True}).records

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy (of the whole set, for several labels) or R², on rows with a text and label."""
        labels = _label_frame(y)
        answers = self.predict(self._table(X, labels).iloc[:, 0])
        truth, answers = labels.to_numpy(), answers.reshape(len(labels), -1)
        kept = ~(pd.isna(truth).any(axis=1) | pd.isna(answers).any(axis=1))
        truth, answers = truth[kept], answers[kept]
        weights = None if sample_weight is None else np.asarray(sample_weight)[kept]
        if self.task_ == "rating":
            return float(r2_score(truth, answers, sample_weight=weights))
        if truth.shape != answers.shape or _holds_lists(labels) != _holds_lists(
            pd.DataFrame(answers)
        ):
            raise InputError("`y` must have the form that predict() gives")
        if not self._matrix_type:
            outputs = np.vectorize(partial(_outputs_of, self._open()), [object])
            truth, answers = outputs(truth), outputs(answers)
        return float(np.average((truth == answers).all(axis=1), weights=weights))

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes a folder that `load` and the command's `predict` take."""
        check_is_fitted(self)
        if self._name:
            raise InputError(f"this model was not trained by emotopic; load it from {self._name}")
        form = {
            "classes": self.classes_,
            "type": self.classes_.dtype.str,
            "columns": self._columns,
            "matrix_type": self._matrix_type,
        }
        self._save(self._files, {"labels": form}, path, overwrite)

    @classmethod
    def load(cls, path: StrPath, **options: Any) -> "Classifier":
        """Reads a folder that `save` or `emotopic train` wrote, or a Hugging Face classifier."""
        model, files, state = cls._load(path, options)
        model._adopt(files, None if files else os.fsdecode(path))
        form = state.get("labels")
        if form and model._fits(form):
            model.classes_ = np.array(form["classes"], form["type"])
            model._columns, model._matrix_type = form["columns"], form["matrix_type"]
        return model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_files")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = tags.classifier_tags.multi_label = True
        if not _gives_probabilities(self):
            tags.estimator_type, tags.classifier_tags = "regressor", None
            tags.regressor_tags = RegressorTags()
        return tags

    def _table(self, X: Any, labels: pd.DataFrame) -> pd.DataFrame:
        texts = text_column(X, self.text)
        if len(texts) != len(labels):
            raise InputError(f"there are {len(texts)} texts, but {len(labels)} labels")
        texts.name = "text_" if "text" in labels.columns else "text"
        return pd.concat([part.reset_index(drop=True) for part in (texts, labels)], axis=1)

    def _open(self) -> Model:
        check_is_fitted(self)
        return self._model("predict", self._files, model=self._name)

    def _run(self, X: Any) -> tuple[Floats, Floats]:
        return self._open().run(text_column(X, self.text))

    def _adopt(self, files: Files, name: str | None) -> None:
        """Takes a model, with its labels as the library names them."""
        self._loaded = None
        self._files, self._name, self._matrix_type = files, name, None
        outputs = self._open().outputs
        names = [output["name"] for output in outputs if output["target"] == outputs[0]["target"]]
        self.task_ = outputs[0]["task"]
        self._columns = (
            np.argsort(names).tolist() if self.task_ == "single" else [*range(len(names))]
        )
        self.classes_ = np.array(names, object)[self._columns]

    def _fits(self, form: dict[str, Any]) -> bool:
        """The command may have trained another model into the folder since it was saved."""
        if sorted(form["columns"]) != sorted(self._columns):
            return False
        found = [self._open().find(str(value)) for value in form["classes"]]
        return bool(form["matrix_type"]) or found == form["columns"]

    def _learn_form(self, labels: pd.DataFrame) -> None:
        """Puts the user's own values in the place of the library's names for them."""
        model = self._open()
        if self.task_ == "rating" or model.outputs[0]["target"] != "label":
            return
        if labels.shape[1] > 1:
            self.classes_ = labels.columns.to_numpy()
            self._matrix_type = labels.dropna().infer_objects().to_numpy().dtype.str
            return
        given = labels.iloc[:, 0]
        given = (given.explode().infer_objects() if _holds_lists(labels) else given).dropna()
        commonest_last = given.value_counts(ascending=True).index
        values = {model.find(str(value)): value for value in commonest_last}
        values.pop(-1, None)
        if len(values) == len(self._columns):  # or else the library has split cells into lists
            ordered = pd.Series(list(values.values()), list(values)).sort_values()
            self.classes_ = ordered.astype(given.dtype).to_numpy(copy=True)
            self._columns = ordered.index.tolist()
