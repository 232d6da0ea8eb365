"""The library's statuses as exceptions."""


class EmotopicError(Exception):
    """The disk, the network or the device failed, or training diverged. The base of the others."""

    __module__ = "emotopic"


class InputError(EmotopicError, ValueError):
    """An option, the data or a model is wrong. The message names the row, value and remedy."""

    __module__ = "emotopic"


class OutOfMemoryError(EmotopicError, MemoryError):
    """The job does not fit."""

    __module__ = "emotopic"
