"""A job of the library, with Python's values turned into its options."""

import io
import json
import keyword
import os
import weakref
from collections.abc import Iterable, Mapping
from ctypes import c_char_p, c_void_p, string_at
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ._data import as_frame, is_native_path, is_path, json_lines
from ._errors import InputError
from ._library import Option, RecordsFn, checked, decode, lib, listed
from ._progress import Watcher

Options = Mapping[str, Any]


class Outcome(NamedTuple):
    json: dict[str, Any]
    summary: str
    streamed: bytes
    notes: list[str]


def _new_job(command: str) -> c_void_p:
    handle = c_void_p()
    checked(lib.emo_job_new, command.encode(), handle)
    return handle


@cache
def options_of(command: str) -> dict[str, dict[str, Any]]:
    """The command's rows of the option table, by their keywords."""
    handle = _new_job(command)
    rows = list(listed(lib.emo_job_option_at, Option, handle))
    lib.emo_job_free(handle)
    return {
        row["name"].replace("-", "_") + "_" * keyword.iskeyword(row["name"]): row
        for row in rows
        if row["name"] not in ("json", "help")
    }


def takes(option: Options, *placeholders: str) -> bool:
    return str(option["value"]).startswith(placeholders)


def _is_plain(value: object) -> bool:
    return is_path(value) or not isinstance(value, Iterable)


def _column_list(frame: pd.DataFrame, names: Iterable[object]) -> str:
    """A name that holds the separator goes by its number."""
    columns = list(frame.columns)
    return ",".join(
        str(columns.index(name) + 1 if "," in str(name) and name in columns else name)
        for name in names
    )


def _join_columns(frame: pd.DataFrame, name: str, values: Any) -> tuple[pd.DataFrame, str]:
    """A COL option's list names columns, unless it has a value for each row."""
    if isinstance(values, list | tuple | pd.Index):
        named = all(_is_plain(value) and value in frame.columns for value in values)
        if named or (len(values) != len(frame) and len(values) <= frame.shape[1]):
            return frame, _column_list(frame, values)
    added = as_frame(values, name)
    if len(added) != len(frame):
        raise InputError(f"`{name}` has {len(added)} values, but the data has {len(frame)} rows")
    added = added.rename(columns=lambda old: f"{name}_{old}" if old in frame.columns else old)
    joined = pd.concat([frame.reset_index(drop=True), added.reset_index(drop=True)], axis=1)
    joined.attrs = frame.attrs
    return joined, _column_list(joined, added.columns)


class Job:
    """`index` is that of the data's rows, if they came as a table."""

    def __init__(self, command: str, options: Options) -> None:
        self.handle = _new_job(command)
        self.index: pd.Index[Any] | None = None
        self.watcher = Watcher(bool(options.get("quiet")))
        self._table = options_of(command)
        self._names: set[str] = set()
        self._running = False
        self._free = weakref.finalize(self, lib.emo_job_free, self.handle)
        self._free.atexit = False  # a job that was left running may still be using it
        values = {name: value for name, value in options.items() if value is not None}
        try:
            for name in values.keys() - self._table.keys():
                self._refuse(name)
            self._join_data(values)
            for name, value in values.items():
                self._set(self._table[name]["name"], self._spell(name, value))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Drops the data at once. A job that has yet to stop is freed when it has."""
        if not self._running:
            self._free()

    def run(self) -> Outcome:
        chunks: list[bytes] = []

        def on_records(_user: int | None, lines: int, size: int) -> bool:
            chunks.append(string_at(lines, size))
            return True

        def call(on_progress: Any) -> tuple[bytes, bytes]:
            result, records = c_void_p(), RecordsFn(on_records)
            lib.emo_job_on_progress(self.handle, on_progress, None)
            lib.emo_job_on_records(self.handle, records, None)
            try:
                checked(lib.emo_job_run, self.handle, result)
                return lib.emo_result_json(result), lib.emo_result_summary(result)
            finally:
                lib.emo_result_free(result)
                self._running = False

        self._running = True
        try:
            text, summary = self.watcher.run(call)
        finally:
            self.close()
        return Outcome(json.loads(text), decode(summary), b"".join(chunks), self.watcher.notes)

    def _set(self, flag: str, text: str) -> None:
        if "\0" in text:
            raise InputError(f"`{flag}` holds a NUL character")
        checked(lib.emo_job_set, self.handle, flag.encode(), os.fsencode(text))

    def _refuse(self, name: str) -> None:
        """The library knows the nearest name."""
        checked(lib.emo_job_set, self.handle, name.replace("_", "-").encode(), None)
        raise InputError(f"there is no keyword `{name}`; help() lists them")

    def _join_data(self, values: dict[str, Any]) -> None:
        """Adds the columns that were given by their values to the data."""
        data = values.get("data")
        if data is None or self._table["data"]["several"] or is_native_path(data):
            return
        frame = as_frame(data)
        self.index = frame.index
        for name, value in values.items():
            if takes(self._table[name], "COL") and not _is_plain(value):
                frame, values[name] = _join_columns(frame, name, value)
        values["data"] = frame

    def _spell(self, name: str, value: Any) -> str:
        option = self._table[name]
        if option["several"]:
            return "\n".join(self._spell_one_of_several(name, each) for each in value)
        if isinstance(value, bool | np.bool_):
            return (("no", "yes") if takes(option, "yes|") else ("false", "true"))[bool(value)]
        if name in ("data", "validation"):
            return self._table_path(name, value)
        if hasattr(value, "fit"):
            raise InputError(f"`{name}` takes a model that emotopic has trained, or its name")
        if _is_plain(value):
            return os.fsdecode(value) if is_path(value) else str(value)
        if takes(option, "FILE.npy"):
            buffer = io.BytesIO()
            np.save(buffer, np.asarray(value), allow_pickle=False)
            return self._give(f"{name}.npy", buffer.getvalue())
        if takes(option, "FILE"):
            return self._give(name, "".join(f"{line}\n" for line in value).encode())
        if takes(option, "COL") and not isinstance(value, list | tuple | pd.Index):
            if "FILE" in option["value"]:
                return self._table_path(name, value)
            raise InputError(f"`{name}` must name a column, unless the data is one table in memory")
        if isinstance(value, Mapping):
            return ",".join(f"{key}={each}" for key, each in value.items())
        return ",".join(map(str, value))

    def _spell_one_of_several(self, name: str, value: Any) -> str:
        """One of `transfer`'s corpora may come with its own options, as (data, {...})."""
        paired = isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], Mapping)
        data, own = value if paired else (value, {})
        return self._table_path(name, data) + "".join(
            f":{key.replace('_', '-')}={self._spell(key, each)}" for key, each in own.items()
        )

    def _table_path(self, name: str, data: Any) -> str:
        if is_native_path(data):
            return os.fsdecode(data)
        frame = as_frame(data, "text" if name == "data" else name)
        title = str(frame.attrs.get("name", "DataFrame" if name == "data" else name))
        return self._give(title, json_lines(frame))

    def _give(self, title: str, content: bytes) -> str:
        name = title if title not in self._names else f"{title}-{len(self._names) + 1}"
        self._names.add(name)
        path = c_char_p()
        checked(lib.emo_job_give, self.handle, name.encode(), content, len(content), path)
        return os.fsdecode(path.value or b"")
