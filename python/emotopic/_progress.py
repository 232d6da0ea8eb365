"""Running a long call of the library with a progress bar, so that Ctrl-C stops it."""

import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any, TypeVar

from tqdm import tqdm

from ._library import ProgressFn, decode, printable, reword
from ._workers import submit

T = TypeVar("T")

POLL_SECONDS, FIRST_DRAW_SECONDS, LOG_SECONDS = 0.1, 0.3, 10.0


class Watcher:
    """The library works on a thread of its own, while the caller's thread draws and waits.

    So KeyboardInterrupt is raised in Python code, never within a callback that would swallow it.
    """

    def __init__(self, quiet: bool) -> None:
        self.notes: list[str] = []
        self._quiet = quiet
        self._stopping = False
        self._waiting_notes: deque[bytes] = deque()
        self._latest: tuple[bytes, float] | None = None
        self._stage = b""
        self._bar: Any = None

    def run(self, call: Callable[[Any], T]) -> T:
        """`call` is given the emo_progress_fn. It must keep alive all that the library uses."""
        outcome = submit(lambda: call(ProgressFn(self._on_progress)))
        try:
            while not wait([outcome], POLL_SECONDS).done:
                self._show_notes()
                self._draw()
        finally:
            self._stopping = True
            self._close_bar()
            wait([outcome])  # a second Ctrl-C leaves the job to stop by itself
            self._show_notes()
        return outcome.result()

    def _on_progress(self, _user: int | None, stage: bytes, done: float, total: float) -> bool:
        if total > 0:
            self._latest = stage, min(max(done / total, 0), 1)
        else:
            self._waiting_notes.append(stage)
        return not self._stopping

    def _show_notes(self) -> None:
        while self._waiting_notes:
            self.notes.append(reword(decode(self._waiting_notes.popleft())))
            if not self._quiet:
                tqdm.write(self.notes[-1], file=sys.stderr)

    def _draw(self) -> None:
        if self._quiet or not self._latest:
            return
        stage, share = self._latest
        if self._bar is None or stage != self._stage or share < self._bar.n:
            self._open_bar(stage, share)
        self._bar.update(share - self._bar.n)

    def _open_bar(self, stage: bytes, share: float) -> None:
        live = sys.stderr.isatty() or "ipykernel" in sys.modules
        first = not self._stage
        self._close_bar()
        self._stage = stage
        self._bar = tqdm(
            desc=printable(decode(stage)),
            total=1,
            initial=share,
            leave=False,
            miniters=0,
            delay=FIRST_DRAW_SECONDS * first if live else LOG_SECONDS,
            mininterval=0 if live else LOG_SECONDS,
            bar_format="{desc} |{bar:20}| {percentage:.0f}%, {remaining} left",
        )

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None
