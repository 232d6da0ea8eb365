"""Topics as a scikit-learn clusterer and transformer."""

import json
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._columns import by_position
from ._commands import run
from ._data import text_column
from ._errors import InputError
from ._estimator import Estimator
from ._files import Files, StrPath, scratch_folder
from ._job import options_of
from ._results import Result, topics_frame

OUTLIER = -1
MODEL_FILE = "topic-model.json"


def _assignments(result: Result) -> NDArray[np.int64]:
    return result.table("assignments.csv")["topic"].fillna(OUTLIER).to_numpy(np.int64)


class TopicModel(ClusterMixin, TransformerMixin, Estimator, command="topics"):  # type: ignore[misc]
    """Finds what texts are about. An outlier, or a row without a text, has the topic -1.

    After `fit`, `labels_` has each row's topic, `topics_` each topic's name, size and words, and
    `result_` all else that the `topics` command gives.
    """

    labels_: NDArray[np.int64]
    topics_: pd.DataFrame
    result_: Result
    _files: Files

    def fit(self, X: Any, y: Any = None, **rows: Any) -> "TopicModel":
        """`y` is ignored. `rows` may be `embeddings=` or `gold=`, with a value for each row."""
        texts = text_column(X, self.text)
        rows = by_position(rows, texts.index)
        self.result_ = run("topics", texts, text="text", **self._options("topics"), **rows)
        self._files = self.result_.files
        self.labels_, self.topics_ = _assignments(self.result_), topics_frame(self.result_)
        return self

    def predict(self, X: Any, **rows: Any) -> NDArray[np.int64]:
        """The topic of each text. Pass `embeddings=` if `fit` had them."""
        check_is_fitted(self)
        texts = text_column(X, self.text)
        if self.topics_.empty or not any(text and not text.isspace() for text in texts):
            return np.full(len(texts), OUTLIER)
        with scratch_folder(self._files) as folder:
            options = self._options("topics")
            if MODEL_FILE in self._files:  # or else `topic_model` names saved topics already
                options = {**self._for_applying(options), "topic_model": folder}
            return _assignments(run("topics", texts, text="text", **options, **rows))

    def transform(self, X: Any, **rows: Any) -> NDArray[np.float32]:
        """A column for each topic, with 1 for the text's own. An outlier has only zeros."""
        return self._indicators(self.predict(X, **rows))

    def fit_transform(self, X: Any, y: Any = None, **rows: Any) -> NDArray[np.float32]:
        return self._indicators(self.fit(X, **rows).labels_)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"{id} {name}" for id, name in self.topics_["name"].items()], object)

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes a folder that `load` and the command's `--topic-model` take."""
        check_is_fitted(self)
        self._save(self._files, {}, path, overwrite)

    @classmethod
    def load(cls, path: StrPath, **options: Any) -> "TopicModel":
        """Reads a folder that `save` or `emotopic topics` wrote."""
        model, files, state = cls._load(path, options)
        if "result.json" not in files or not (state or MODEL_FILE in files):
            raise InputError(f"{path} holds no saved topics; name a folder that `topics` wrote")
        model._files, model.topics_ = files, topics_frame(json.loads(files["result.json"]))
        return model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "topics_")

    @staticmethod
    def _for_applying(options: dict[str, Any]) -> dict[str, Any]:
        table = options_of("topics")
        finding = {name for name in options if table[name]["section"] == table["topics"]["section"]}
        return {name: options[name] for name in options.keys() - (finding - {"assign_outliers"})}

    def _indicators(self, topics: NDArray[np.int64]) -> NDArray[np.float32]:
        return np.asarray(topics[:, None] == self.topics_.index.to_numpy(), np.float32)
