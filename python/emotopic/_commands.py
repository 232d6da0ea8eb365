"""The commands as functions, drawn from the library's table of options."""

import inspect
import io
import textwrap
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._files import FolderFiles, StrPath, scratch_folder
from ._job import Job, Options, options_of, takes
from ._library import commands, reword
from ._results import Audit, Result

R = TypeVar("R", bound=Result)
F = TypeVar("F", bound=Callable[..., Any])


def describe(options: Options) -> str:
    """A docstring's list of keywords."""
    lines = ["Parameters", "----------"]
    for name, option in options.items():
        default = f", default {option['default']}" if option["default"] else ""
        lines.append(f"{name} : {option['value'] or 'bool'}{default}")
        lines += textwrap.wrap(
            reword(option["help"]), 88, initial_indent=" " * 4, subsequent_indent=" " * 4
        )
    return "\n".join(lines)


def _documented(function: F) -> F:
    own = inspect.cleandoc(function.__doc__ or commands()[function.__name__]["summary"] + ".")
    function.__doc__ = f"{own}\n\n{describe(options_of(function.__name__))}"
    return function


def _name_arguments(command: str, arguments: tuple[Any, ...], options: Options) -> dict[str, Any]:
    named, left = dict(options), list(arguments)
    for name, option in options_of(command).items():
        if option["positional"] and left and name not in named:
            named[name], left = (left, []) if option["several"] else (left[0], left[1:])
    if left:
        raise TypeError(f"{command}() got {len(left)} more arguments than it takes by position")
    return named


def _place_results(option: Options, value: Any, folders: ExitStack | None) -> Any:
    """A Result or a fitted estimator stands for its folder, or for a FILE, its JSON.

    There are no `folders` where other nodes would have to read them.
    """
    if option["several"]:
        return [_place_results({**option, "several": False}, each, folders) for each in value]
    files = value.files if isinstance(value, Result) else getattr(value, "_files", None)
    if not files:
        return value
    if isinstance(files, FolderFiles):
        folder = files.folder
    elif folders:
        folder = folders.enter_context(scratch_folder(files))
    else:
        raise InputError(
            f"Slurm's jobs cannot read `{option['name'].replace('-', '_')}` from memory; "
            "save() it on the shared file system, and pass that path"
        )
    return folder / "result.json" if takes(option, "FILE") else folder


def _writes_to_memory(table: Options, options: Options) -> bool:
    """Not if the output is named, has a default that lasts, or must be shared with other nodes."""
    if "output" not in table or "output" in options:
        return False
    if options.get("on", "local") != "local" or "shard" in options:
        return False
    return "(default:" not in table["output"]["help"] or isinstance(options.get("data"), Result)


def _execute(kind: type[R], command: str, given: Options) -> R:
    table = options_of(command)
    options = {name: value for name, value in given.items() if value is not None}
    in_memory = _writes_to_memory(table, options)
    with ExitStack() as folders:
        here = None if options.get("on") == "slurm" else folders
        for name in options.keys() & table.keys():
            options[name] = _place_results(table[name], options[name], here)
        if in_memory:
            folder = options["output"] = folders.enter_context(scratch_folder())
            if takes(table["output"], "FILE"):
                options["output"] /= table["output"]["value"].replace("FILE", command)
        job = Job(command, options)
        outcome = job.run()
        if not in_memory:
            files = FolderFiles(Path(options["output"])) if "output" in options else {}
            return kind(outcome, files, job.frame)
        lines = [line for line in outcome.summary.splitlines() if str(folder) not in line]
        return kind(
            outcome._replace(summary="\n".join(lines)), dict(FolderFiles(folder)), job.frame
        )


def run(command: str, /, *arguments: Any, **options: Any) -> Result:
    """Runs any command: `run("evaluate", "my-model", frame, label="mood")`."""
    kind = Audit if command == "audit" else Result
    return _execute(kind, command, _name_arguments(command, arguments, options))


def function_for(command: str) -> Callable[..., Result]:
    def function(*arguments: Any, **options: Any) -> Result:
        return run(command, *arguments, **options)

    function.__name__ = function.__qualname__ = command
    function.__module__ = "emotopic"
    return _documented(function)


@_documented
def audit(
    data: Any,
    *,
    text: Any = None,
    label: Any = None,
    output: StrPath | None = None,
    **options: Any,
) -> Audit:
    """Finds out whether a corpus and its classifier confuse topic with label.

    `data` is a table, a sequence of texts or a path. A COL is a column's name, or its values. With
    `output`, the files stay in that folder and an interrupted audit resumes.
    """
    return _execute(
        Audit, "audit", {"data": data, "text": text, "label": label, "output": output, **options}
    )


@_documented
def embed(data: Any, *, text: Any = None, **options: Any) -> NDArray[np.float32]:
    """Sentence embeddings: a row for each row of `data`, all NaN where there is no text.

    `data` is a table, a sequence of texts or a path. `Encoder` keeps the model loaded.
    """
    result = run("embed", data, text=text, **options)
    output = options.get("output")
    vectors: NDArray[np.float32] = np.load(
        Path(output).expanduser() if output else io.BytesIO(result.files["embed.npy"])
    )
    skipped = np.array(result["skipped_rows"], int) - 1
    if not skipped.size:
        return vectors
    return np.insert(vectors, skipped - np.arange(skipped.size), np.nan, axis=0)
