"""A job of the library, with Python's values turned into its options."""

import io
import json
import keyword
import os
import weakref
from collections.abc import Callable, Mapping
from ctypes import c_char_p, c_void_p, string_at
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ._columns import join_columns, named_columns, refuse_other_order
from ._data import as_frame, is_native_path, is_path, is_plain, json_lines
from ._errors import InputError
from ._library import Option, RecordsFn, checked, decode, lib, listed
from ._progress import Watcher

Options = Mapping[str, Any]

# Once these options are given, the command reads no column that is not named.
_SETTLED_BY = {
    **dict.fromkeys(("audit", "crossval", "inspect", "train"), ("text", "label")),
    **dict.fromkeys(("embed", "predict", "topics"), ("text",)),
}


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


def names_file(option: Options) -> bool:
    return any(word in str(option["value"]) for word in ("FILE", "DIR", "MODEL"))


class Job:
    """`frame` is the data as it was handed over, if it came as a table."""

    def __init__(self, command: str, options: Options) -> None:
        self.handle = _new_job(command)
        self.frame: pd.DataFrame | None = None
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
            self._join_data(command, values)
            for name, value in values.items():
                self._set(self._table[name]["name"], self._spell(name, value))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Drops the data at once. A job that has yet to stop is freed when it has."""
        if not self._running:
            self._free()

    def run(self, function: Callable[..., int] = lib.emo_job_run) -> Outcome:
        chunks: list[bytes] = []

        def on_records(_user: int | None, lines: int, size: int) -> bool:
            chunks.append(string_at(lines, size))
            return True

        def call(on_progress: Any) -> tuple[bytes, bytes]:
            result, records = c_void_p(), RecordsFn(on_records)
            lib.emo_job_on_progress(self.handle, on_progress, None)
            lib.emo_job_on_records(self.handle, records, None)
            try:
                checked(function, self.handle, result)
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

    def _join_data(self, command: str, values: dict[str, Any]) -> None:
        """Adds the columns that were given by their values to the data, and drops unread ones."""
        data = values.get("data")
        if data is None or self._table["data"]["several"] or is_native_path(data):
            return
        frame = as_frame(data)
        columns = {name: value for name, value in values.items() if takes(self._table[name], "COL")}
        settled = command in _SETTLED_BY and columns.keys() >= set(_SETTLED_BY[command])
        if settled and "corpus" not in values:
            frame = named_columns(frame, columns.values())
        for name, value in columns.items():
            if not is_plain(value):
                refuse_other_order(name, value, data)
                frame, values[name] = join_columns(frame, name, value)
        values["data"] = self.frame = frame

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
        if is_path(value):
            return os.fsdecode(os.path.expanduser(value) if names_file(option) else value)
        if is_plain(value):
            return str(value)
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
            return os.fsdecode(os.path.expanduser(data))
        frame = as_frame(data, "text" if name == "data" else name)
        title = str(frame.attrs.get("name", "DataFrame" if name == "data" else name))
        return self._give(title, json_lines(frame))

    def _give(self, title: str, content: bytes) -> str:
        name = title if title not in self._names else f"{title}-{len(self._names) + 1}"
        self._names.add(name)
        path = c_char_p()
        checked(lib.emo_job_give, self.handle, name.encode(), content, len(content), path)
        return os.fsdecode(path.value or b"")
