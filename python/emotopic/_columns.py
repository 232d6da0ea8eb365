"""Options that take a COL, which Python's users give by name or by its values."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from ._data import as_frame, is_plain
from ._errors import InputError


def _is_list_of_names(frame: pd.DataFrame, values: Any) -> bool:
    """Labels may also be the names of columns, but then they repeat."""
    if not isinstance(values, list | tuple | pd.Index):
        return False
    if len(values) != len(frame):
        return len(values) <= frame.shape[1]
    known = all(is_plain(value) and value in frame.columns for value in values)
    return known and len(set(values)) == len(values)


def named_columns(frame: pd.DataFrame, given: Iterable[Any]) -> pd.DataFrame:
    """Only the columns that these options name; all, if the library has to look for one."""
    names: list[Any] = []
    for value in given:
        names += [value] if is_plain(value) else [*value] if _is_list_of_names(frame, value) else []
    if not all(is_plain(name) and name in frame.columns for name in names):
        return frame
    return frame.loc[:, frame.columns.isin(names)] if frame.columns.nlevels == 1 else frame


def refuse_other_order(name: str, values: Any, data: Any) -> None:
    """pandas would match such rows by their index, and scikit-learn by their position."""
    if not all(isinstance(each, pd.Series | pd.DataFrame) for each in (values, data)):
        return
    own, rows = values.index, data.index
    if len(own) == len(rows) and not own.equals(rows) and set(own) == set(rows):
        raise InputError(
            f"`{name}` has the index of the data in another order; pass it with "
            ".loc[data.index] to match rows by index, or with .set_axis(data.index) by position"
        )


def by_position(rows: dict[str, Any], index: "pd.Index[Any]") -> dict[str, Any]:
    """An estimator's further values for each row, whose own index does not count."""
    return {
        name: values.set_axis(index)
        if isinstance(values, pd.Series | pd.DataFrame) and len(values) == len(index)
        else values
        for name, values in rows.items()
    }


def _column_list(frame: pd.DataFrame, names: Iterable[object]) -> str:
    """A name that holds the separator goes by its number."""
    columns = list(frame.columns)
    return ",".join(
        str(columns.index(name) + 1 if "," in str(name) and name in columns else name)
        for name in names
    )


def join_columns(frame: pd.DataFrame, name: str, values: Any) -> tuple[pd.DataFrame, str]:
    """The frame with the option's values, unless they are names; and the option as text."""
    if _is_list_of_names(frame, values):
        return frame, _column_list(frame, values)
    added = as_frame(values, name)
    if len(added) != len(frame):
        raise InputError(f"`{name}` has {len(added)} values, but the data has {len(frame)} rows")
    added = added.rename(columns=lambda old: f"{name}_{old}" if old in frame.columns else old)
    joined = pd.concat([frame.reset_index(drop=True), added.reset_index(drop=True)], axis=1)
    joined.attrs = frame.attrs
    return joined.set_axis(frame.index), _column_list(joined, added.columns)
