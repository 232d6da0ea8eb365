"""Does a labelled corpus, or a classifier trained on it, confuse topic with emotion?

    result = emotopic.audit(frame, text="review", label="mood")
    result.findings

Every command is a function of the same name, and every flag a keyword: see `help(emotopic.audit)`.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._errors import EmotopicError, InputError, OutOfMemoryError

if TYPE_CHECKING:
    from ._classifier import Classifier
    from ._commands import audit, embed, run
    from ._encoder import Encoder
    from ._results import Audit, Result
    from ._topic_model import TopicModel

    __version__: str

__all__ = [
    "Audit",
    "Classifier",
    "EmotopicError",
    "Encoder",
    "InputError",
    "OutOfMemoryError",
    "Result",
    "TopicModel",
    "audit",
    "embed",
    "run",
]

# Loaded on first use: the command starts through this package, and needs neither pandas nor
# scikit-learn.
_HOMES = {
    "Audit": "_results",
    "Result": "_results",
    "Classifier": "_classifier",
    "Encoder": "_encoder",
    "TopicModel": "_topic_model",
    "audit": "_commands",
    "embed": "_commands",
    "run": "_commands",
}


def _load(module: str) -> Any:
    return import_module(f"{__name__}.{module}")


def __getattr__(name: str) -> Callable[..., "Result"]:
    if name in _HOMES:
        globals()[name] = getattr(_load(_HOMES[name]), name)
    elif name == "__version__":
        globals()[name] = _load("_library").version()
    elif not name.startswith("_") and name in _load("_library").commands():
        globals()[name] = _load("_commands").function_for(name)
    else:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    found: Callable[..., Result] = globals()[name]
    return found


def __dir__() -> list[str]:
    return sorted({*__all__, "__version__", *_load("_library").commands()})
