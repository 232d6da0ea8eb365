"""emotopic.h in ctypes."""

import ctypes
import os
import re
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from ._errors import EmotopicError, InputError, OutOfMemoryError


class Record(ctypes.Structure):
    def as_dict(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name, *_ in self._fields_}
        return {name: decode(v) if isinstance(v, bytes) else v for name, v in values.items()}


class Error(Record):
    _fields_ = (("status", c_int), ("message", c_char * 1024))


class Command(Record):
    _fields_ = (
        *((name, c_char_p) for name in ("name", "summary", "example")),
        ("streams", c_bool),
    )


class Option(Record):
    _fields_ = (
        *((name, c_char_p) for name in ("name", "help", "section", "value", "default")),
        ("letter", c_char),
        *((name, c_bool) for name in ("positional", "required", "several")),
    )


class Output(Record):
    _fields_ = (("name", c_char_p), ("target", c_char_p), ("task", c_char_p))


ProgressFn = ctypes.CFUNCTYPE(c_bool, c_void_p, c_char_p, c_double, c_double)
RecordsFn = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t)

_HANDLE, _OUT, _ERROR = c_void_p, POINTER(c_void_p), POINTER(Error)
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "emo_job_new": (c_int, c_char_p, _OUT, _ERROR),
    "emo_job_set": (c_int, _HANDLE, c_char_p, c_char_p, _ERROR),
    "emo_job_give": (c_int, _HANDLE, c_char_p, c_char_p, c_size_t, POINTER(c_char_p), _ERROR),
    "emo_job_on_progress": (None, _HANDLE, ProgressFn, c_void_p),
    "emo_job_on_records": (None, _HANDLE, RecordsFn, c_void_p),
    "emo_job_run": (c_int, _HANDLE, _OUT, _ERROR),
    "emo_job_free": (None, _HANDLE),
    "emo_result_json": (c_char_p, _HANDLE),
    "emo_result_summary": (c_char_p, _HANDLE),
    "emo_result_free": (None, _HANDLE),
    "emo_model_open": (c_int, _HANDLE, _OUT, _ERROR),
    "emo_model_width": (c_size_t, _HANDLE),
    "emo_model_output_at": (c_bool, _HANDLE, c_size_t, POINTER(Output)),
    "emo_model_find": (c_int, _HANDLE, c_char_p),
    "emo_model_on_progress": (None, _HANDLE, ProgressFn, c_void_p),
    "emo_model_run": (c_int, _HANDLE, POINTER(c_char_p), c_size_t, c_void_p, c_void_p, _ERROR),
    "emo_model_predict": (c_int, _HANDLE, _HANDLE, _OUT, _ERROR),
    "emo_model_free": (None, _HANDLE),
    "emo_command_at": (c_bool, c_size_t, POINTER(Command)),
    "emo_job_option_at": (c_bool, _HANDLE, c_size_t, POINTER(Option)),
    "emo_version": (c_char_p,),
}
_EXCEPTIONS: dict[int, type[EmotopicError]] = {2: InputError, 3: OutOfMemoryError}

# ctypes binds all symbols at once and keeps them private, so another package's OpenMP, BLAS or
# oneDNN never takes the place of half of ours.
lib = ctypes.CDLL(
    os.environ.get("EMOTOPIC_LIBRARY") or str(Path(__file__).parent / "native/lib/libemotopic.so")
)
for _name, (_returns, *_takes) in _SIGNATURES.items():
    getattr(lib, _name).restype = _returns
    getattr(lib, _name).argtypes = _takes


def _start_openmp() -> None:
    """scikit-learn sets a variable that keeps LLVM's OpenMP from starting anew after a fork.

    A child would then wait for its parent's threads. OpenMP reads the variable at its first call.
    """
    hidden = os.environ.pop("KMP_INIT_AT_FORK", None)
    lib.omp_get_max_threads()
    if hidden is not None:
        os.environ["KMP_INIT_AT_FORK"] = hidden


_start_openmp()


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def printable(text: str) -> str:
    """Without the control codes by which the user's data could act on a terminal."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "", text)


def reword(message: str) -> str:
    """A message for Python's users: `--label-type` is `label_type`, but not in quotation marks."""

    def replace(match: re.Match[str]) -> str:
        return f"`{match[1].replace('-', '_')}`" if match[1] else match[0]

    return printable(re.sub(r'"[^"]*"|`[^`]*`|(?<![\w-])--([a-z][a-z-]*)', replace, message))


def checked(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function that takes an emo_error last, and raises what it reports."""
    error = Error()
    status = function(*arguments, error)
    if status:
        raise _EXCEPTIONS.get(status, EmotopicError)(reword(decode(error.message)))


R = TypeVar("R", bound=Record)


def listed(
    function: Callable[..., bool], kind: type[R], *handle: object
) -> Iterator[dict[str, Any]]:
    """All that one of the `_at` functions gives."""
    index, item = 0, kind()
    while function(*handle, index, item):
        yield item.as_dict()
        index += 1


@cache
def commands() -> dict[str, dict[str, Any]]:
    return {command["name"]: command for command in listed(lib.emo_command_at, Command)}


def version() -> str:
    return decode(lib.emo_version())
