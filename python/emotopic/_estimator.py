"""What the scikit-learn estimators share. Their parameters are rows of the table of options."""

import inspect
import json
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from sklearn.base import BaseEstimator

from ._commands import describe
from ._errors import InputError
from ._files import MARKER, Files, FolderFiles, StrPath, save_files, scratch_folder
from ._job import Job, options_of, takes
from ._model import Model

STATE_FILE, STATE_FORMAT = "python.json", 1

E = TypeVar("E", bound="Estimator")


def _parameters(command: str) -> dict[str, Any]:
    """Files and columns go with the rows, so they belong to `fit`."""
    table = options_of(command)
    apart = {table["data"]["section"], table["text"]["section"]}
    kept = {"text", "label_type"} if command == "train" else {"text"}
    return {
        name: option
        for name, option in table.items()
        if name in kept
        or not (
            option["section"] in apart or takes(option, "COL", "FILE.npy") or name == "validation"
        )
    }


class Estimator(BaseEstimator):  # type: ignore[misc]
    _command: ClassVar[str]
    _loaded: tuple[dict[str, Any], Model] | None = None  # and the options that it was loaded with
    text: Any

    def __init__(self, **options: Any) -> None:
        names = _parameters(self._command)
        for name in options.keys() - names.keys():
            Job(self._command, {name: options[name]}).close()  # suggests the nearest name
            raise InputError(f"`{name}` goes with the data: pass it to fit()")
        for name in names:
            setattr(self, name, options.get(name))

    def __init_subclass__(cls, command: str | None = None, **others: Any) -> None:
        """scikit-learn, like help(), finds the parameters in the signature of __init__."""
        super().__init_subclass__(**others)
        if not command:
            return

        def initialise(self: Estimator, **options: Any) -> None:
            Estimator.__init__(self, **options)

        parameter, names = inspect.Parameter, _parameters(command)
        keywords = [parameter(name, parameter.KEYWORD_ONLY, default=None) for name in names]
        own = parameter("self", parameter.POSITIONAL_OR_KEYWORD)
        vars(initialise)["__signature__"] = inspect.Signature([own, *keywords])
        cls._command = command
        cls.__init__ = initialise  # type: ignore[method-assign]
        cls.__doc__ = f"{inspect.cleandoc(cls.__doc__ or '')}\n\n{describe(names)}"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.one_d_array = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_loaded"}

    def _options(self, command: str) -> dict[str, Any]:
        """Those that are set and that `command` takes."""
        wanted = options_of(command).keys() & _parameters(self._command).keys() - {"text"}
        return {name: getattr(self, name) for name in wanted if getattr(self, name) is not None}

    def _model(self, command: str, files: Files | None = None, **more: Any) -> Model:
        """Loaded once, and again if `set_params` has changed how it runs."""
        options = {**self._options(command), **more}
        loaded = self._loaded
        if loaded is None or loaded[0] != options:
            with scratch_folder(files) as folder:
                loaded = options, Model(command, {**options, "model": folder} if files else options)
            self._loaded = loaded
        return loaded[1]

    def _save(self, files: Files, state: dict[str, Any], path: StrPath, overwrite: bool) -> None:
        given = {name: v for name, v in self.get_params(deep=False).items() if v is not None}
        whole = {"format": STATE_FORMAT, "parameters": given, **state}
        text = json.dumps(whole, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
        save_files({**files, STATE_FILE: text.encode()}, path, overwrite)

    @classmethod
    def _load(cls: type[E], path: StrPath, options: dict[str, Any]) -> tuple[E, Files, Any]:
        """A new estimator, and the files and state of a folder that emotopic wrote."""
        found = FolderFiles(Path(path))
        files = dict(found) if MARKER in found else {}
        try:
            state = json.loads(files.pop(STATE_FILE, b"{}"))
            readable = not state or state["format"] == STATE_FORMAT
        except (ValueError, TypeError, KeyError):
            readable = False
        if not readable:
            raise InputError(
                f"{Path(path, STATE_FILE)} is damaged or of another version; delete it"
            )
        return cls(**{**state.get("parameters", {}), **options}), files, state
