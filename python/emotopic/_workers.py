"""The threads on which the library works.

They are kept between calls, since each has a team of OpenMP's threads that takes milliseconds to
start. A team does not survive a fork, so no thread of the caller's is ever given one.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Inbox = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]

_idle: list[Inbox] = []
os.register_at_fork(after_in_child=_idle.clear)


def _answer(inbox: Inbox, work: Callable[[], Any], outcome: Future[Any]) -> None:
    """The thread is idle before the caller hears, so that the caller's next call finds it."""
    try:
        result = work()
    except BaseException as failure:
        _idle.append(inbox)
        outcome.set_exception(failure)
    else:
        _idle.append(inbox)
        outcome.set_result(result)


def _serve(inbox: Inbox) -> None:
    while True:
        _answer(inbox, *inbox.get())


def submit(work: Callable[[], T]) -> Future[T]:
    """Starts `work` at once, on an idle thread or a new one. The process may exit meanwhile."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), name="emotopic", daemon=True).start()
    outcome: Future[T] = Future()
    inbox.put((work, outcome))
    return outcome
