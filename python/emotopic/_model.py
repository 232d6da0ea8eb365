"""A model that the library keeps loaded."""

import threading
import weakref
from collections.abc import Iterable
from ctypes import c_char_p, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._job import Job, Options
from ._library import Output, checked, lib, listed
from ._progress import Watcher
from ._results import Result

Floats = NDArray[np.float32]


def _encode(text: str | None, row: int) -> bytes | None:
    if text is not None and "\0" in text:
        raise InputError(f"text {row + 1} holds a NUL character; take it out")
    return None if text is None else text.encode(errors="surrogatepass")


class Model:
    """Calls from several threads take turns."""

    def __init__(self, command: str, options: Options) -> None:
        self._handle = c_void_p()
        self._quiet = bool(options.get("quiet"))
        self._turn = threading.Lock()
        # At exit, a call that was left running may still be using it.
        weakref.finalize(self, lib.emo_model_free, self._handle).atexit = False
        job = Job(command, options)

        def call(on_progress: Any) -> None:
            lib.emo_job_on_progress(job.handle, on_progress, None)
            checked(lib.emo_model_open, job.handle, self._handle)

        job.watcher.run(call)
        self.width: int = lib.emo_model_width(self._handle)
        self.outputs = list(listed(lib.emo_model_output_at, Output, self._handle))

    def find(self, label: str) -> int:
        return int(lib.emo_model_find(self._handle, label.encode()))

    def run(self, texts: Iterable[str | None]) -> tuple[Floats, Floats]:
        """The scores and, from a classifier, the answers. A row without a text is all NaN."""
        encoded = [_encode(text, row) for row, text in enumerate(texts)]
        pointers = (c_char_p * len(encoded))(*encoded)
        scores = np.empty((len(encoded), self.width), np.float32)
        answers = np.empty((len(encoded), len(self.outputs)), np.float32)

        def call(on_progress: Any) -> None:
            places = scores.ctypes.data, answers.ctypes.data if self.outputs else None
            with self._turn:
                lib.emo_model_on_progress(self._handle, on_progress, None)
                checked(lib.emo_model_run, self._handle, pointers, len(encoded), *places)

        Watcher(self._quiet).run(call)
        return scores, answers

    def predict(self, options: Options) -> Result:
        """The `predict` command, without loading the classifier again."""

        def answer(*arguments: Any) -> int:
            with self._turn:
                return int(lib.emo_model_predict(self._handle, *arguments))

        job = Job("predict", options)
        return Result(job.run(answer), {}, job.frame)
