"""The containers that users have, as pandas objects and as bytes for the library's reader."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._errors import InputError

# The formats that the library leaves to us, and the package that pandas needs for each.
_READERS: dict[str, tuple[Callable[[Path], pd.DataFrame], str]] = {
    ".parquet": (pd.read_parquet, "pyarrow"),
    ".feather": (pd.read_feather, "pyarrow"),
    ".sav": (pd.read_spss, "pyreadstat"),
    ".zsav": (pd.read_spss, "pyreadstat"),
    ".dta": (pd.read_stata, "pandas"),
}


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_plain(value: object) -> bool:
    return is_path(value) or not isinstance(value, Iterable)


def is_native_path(value: Any) -> bool:
    """Whether it names a file that the library reads itself."""
    return is_path(value) and Path(value).suffix.lower() not in _READERS


def _read(path: Path) -> pd.DataFrame:
    reader, package = _READERS[path.suffix.lower()]
    try:
        frame = reader(path)
    except ImportError as missing:
        raise ImportError(f"reading {path} takes {package}: pip install {package}") from missing
    except MemoryError:
        raise
    except Exception as failure:  # each reader has exceptions of its own
        raise InputError(f"{path}: cannot read it: {failure}") from failure
    frame.attrs["name"] = path.name
    return frame


def _from_dataset(dataset: Any) -> pd.DataFrame:
    """A Hugging Face dataset stores a class as its number, and a missing one as -1."""
    frame: pd.DataFrame = dataset.with_format("pandas")[:]
    for column, feature in dataset.features.items():
        names = dict(enumerate(getattr(getattr(feature, "feature", feature), "names", ())))
        if names and hasattr(feature, "feature"):
            named = [ids if ids is None else [names[i] for i in ids] for ids in frame[column]]
            frame[column] = pd.Series(named, frame.index)
        elif names:
            frame[column] = frame[column].map(names)
    return frame


def as_frame(data: Any, column: str = "text") -> pd.DataFrame:
    """Any table as a DataFrame. A sequence of single values becomes `column`."""
    package = type(data).__module__.partition(".")[0]
    if isinstance(data, pd.DataFrame):
        return data
    if is_path(data):
        return _read(Path(data).expanduser())
    if isinstance(data, pd.Series):
        return data.to_frame(column)
    if package == "datasets" and isinstance(data, Mapping):
        raise InputError(f"choose one split of the dataset: {', '.join(map(str, data))}")
    if package == "datasets" and hasattr(data, "with_format") and hasattr(data, "__len__"):
        return _from_dataset(data)
    if package == "polars" and hasattr(data, "lazy"):
        return pd.DataFrame(data.lazy().collect().to_dict(as_series=False))
    if package == "polars":
        data = data.to_list()
    elif package == "pyarrow":
        return as_frame(data.to_pandas(), column)
    elif package == "scipy":
        data = data.toarray()
    if isinstance(data, Mapping):
        return pd.DataFrame({name: list(values) for name, values in data.items()})
    if not isinstance(data, Iterable) or isinstance(data, bytes | set | frozenset):
        raise TypeError(f"expected a table or a sequence, not {type(data).__name__}")
    if isinstance(data, np.ndarray) and data.ndim == 2:
        names = [f"{column}_{number + 1}" for number in range(data.shape[1])]
        return pd.DataFrame(data, columns=names if len(names) > 1 else [column])
    rows = data if isinstance(data, np.ndarray) else list(data)
    if len(rows) and isinstance(rows[0], Mapping):
        return pd.DataFrame(list(rows))
    strings = any(isinstance(value, str) for value in rows)  # which pandas need not copy
    return pd.Series(rows, dtype=object if strings else None).to_frame(column)


def text_column(data: Any, column: object) -> "pd.Series[Any]":
    """The texts of an estimator's X, as strings and None."""
    if is_path(data):
        raise InputError("expected a sequence of texts, not one string or path; put it in a list")
    frame = as_frame(data)
    if frame.shape[1] > 1 and column not in frame.columns:
        raise InputError(f"set `text` to one of the columns: {list(frame.columns)}")
    texts = frame.iloc[:, 0] if frame.shape[1] == 1 else frame[column]
    values = np.where(texts.isna(), np.array(None), texts.to_numpy(object))
    strings = [
        v if v is None or isinstance(v, str) else _as_text(v, row) for row, v in enumerate(values)
    ]
    return pd.Series(strings, frame.index, dtype=object, name="text")


def _as_text(value: object, row: int) -> str:
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Iterable):
        raise InputError(f"text {row + 1} is a {type(value).__name__}, not a string")
    return str(value)


def json_lines(frame: pd.DataFrame) -> bytes:
    """One line for each row, so that the library's line and row numbers are positions from 1."""
    if frame.empty:
        raise InputError("the data is empty")
    try:
        return frame.to_json(
            orient="records",
            lines=True,
            force_ascii=False,
            double_precision=15,
            date_format="iso",
            default_handler=str,
        ).encode()
    except (ValueError, TypeError, OverflowError) as failure:
        raise InputError(
            f"the data cannot be handed over ({failure}); pass only the columns that are needed"
        ) from failure
