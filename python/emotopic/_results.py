"""What a command gives: its JSON, as a mapping and as DataFrames, its files and its report."""

import html
import io
import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import cycle
from typing import Any

import pandas as pd

from ._data import json_lines
from ._files import Files, StrPath, save_files
from ._job import Outcome
from ._library import printable

TABLES = (".csv", ".tsv", ".jsonl")


def _objects(lines: bytes) -> list[dict[str, Any]]:
    return [json.loads(line) for line in lines.splitlines()]


class Result(Mapping[str, Any]):
    """A mapping with the members of the command's `--json`.

    `summary` is what the command prints, `notes` are its remarks, `files` maps the name of each
    file that it wrote to its bytes, and `report` is its HTML page or None.
    """

    def __init__(self, outcome: Outcome, files: Files, data: pd.DataFrame | None) -> None:
        self._members = outcome.json
        self._index = None if data is None else data.index
        wrote_rows = "file_format" in outcome.json
        self._data = data.copy() if wrote_rows and data is not None else None
        drawn = not outcome.streamed.startswith(b"{")  # as with bars=True
        self._lines = b"" if drawn else outcome.streamed
        self.summary = printable(outcome.streamed.decode() * drawn + outcome.summary)
        self.notes = outcome.notes
        self.files = files
        page = files.get("report.html")
        self.report = page.decode() if page else None

    def __getitem__(self, name: str) -> Any:
        return self._members[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __repr__(self) -> str:
        return self.summary.rstrip() or repr(self._members)

    def _repr_html_(self) -> str | None:
        """A frame keeps the page's scripts and styles apart from the notebook's."""
        if not self.report:
            return None
        # Without a base of its own, a link within the page would lead to the notebook.
        page = self.report.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<div><iframe title="emotopic report" sandbox="allow-scripts allow-downloads" '
            f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(page)}"></iframe></div>'
        )

    def frame(self, *path: str) -> pd.DataFrame:
        """A list or mapping of objects within the result, such as `frame("labels")`."""
        member: Any = self._members
        for name in path:
            member = member[name]
        if not isinstance(member, dict):
            return pd.json_normalize(member)
        rows = [row if isinstance(row, dict) else {"value": row} for row in member.values()]
        return pd.json_normalize(rows).set_axis(list(member))

    def table(self, name: str) -> pd.DataFrame:
        """A table that the command wrote, by its file's name with or without the extension."""
        found = [each for each in self.files if name in (each, each.rpartition(".")[0])]
        found = [each for each in found if each.endswith(TABLES) or "." not in each]
        if not found:
            raise KeyError(f"there is no table {name}; the files are {', '.join(self.files)}")
        content = self.files[found[0]]
        if not found[0].endswith((".csv", ".tsv")) and content[:1] in b"{":
            return self._own_rows(content)
        separator = "\t" if found[0].endswith(".tsv") else ","
        frame = pd.read_csv(
            io.BytesIO(content), sep=separator, keep_default_na=False, na_values=[""]
        )
        return self._align(frame)

    @cached_property
    def records(self) -> pd.DataFrame:
        """The lines that `predict` streams, aligned with the data."""
        return self._align(pd.json_normalize(_objects(self._lines)))

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes `files` as a folder."""
        save_files(self.files, path, overwrite)

    def _own_rows(self, lines: bytes) -> pd.DataFrame:
        """The rows of the data that these lines are copies of, with their index and types."""
        if self._data is None:
            return pd.DataFrame(_objects(lines))
        if weight := self.get("weight_column"):
            return self._data.assign(**{weight: [row[weight] for row in _objects(lines)]})
        places: dict[bytes, list[int]] = {}
        for place, line in enumerate(json_lines(self._data).splitlines()):
            places.setdefault(line, []).append(place)
        turns = {line: cycle(alike) for line, alike in places.items()}
        return self._data.iloc[[next(turns[line]) for line in lines.splitlines()]]

    def _align(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The library numbers rows from 1, and leaves out those that it dropped."""
        if list(frame.columns[:1]) != ["row"] or not frame["row"].is_unique:
            return frame
        numbered = frame.set_index("row")
        if self._index is None:
            return numbered
        whole = dict.fromkeys(numbered.select_dtypes("integer").columns, "Int64")
        return numbered.astype(whole).reindex(range(1, len(self._index) + 1)).set_axis(self._index)


class Audit(Result):
    """An audit's result. As the last value of a notebook's cell, it shows the report."""

    @property
    def findings(self) -> pd.DataFrame:
        """The three headline findings, each with its interval and verdict."""
        baseline = self["methods"]["baseline"]
        found = [self["association"], baseline["excess_gap"], baseline["reliance"]]
        frame = pd.DataFrame(found, index=["association", "excess_gap", "reliance"])
        return frame[["value", "low", "high", "verdict", "explanation"]]

    @property
    def topics(self) -> pd.DataFrame:
        return topics_frame(self)

    @property
    def methods(self) -> pd.DataFrame:
        """Each way of training, with its scores and findings."""
        frame = self.frame("methods")
        return frame.loc[:, ~frame.map(lambda cell: isinstance(cell, list)).any()]

    @property
    def counts(self) -> pd.DataFrame:
        """Rows for each topic and label."""
        return self._by_label("counts")

    @property
    def npmi(self) -> pd.DataFrame:
        """How strongly each topic goes with each label, from -1 to 1."""
        return self._by_label("npmi")

    def matrix(self, method: str = "baseline") -> pd.DataFrame:
        """Scores for each topic held out (rows) and tested on (columns)."""
        scores = self["methods"][method]["matrix"]
        names = [self["topics"][id]["name"] for id in self["plan"]["held_out"] if scores]
        frame = pd.DataFrame(scores, index=names, columns=names, dtype=float)
        return frame.rename_axis(index="held out", columns="tested on")

    def _by_label(self, member: str) -> pd.DataFrame:
        return pd.DataFrame(
            [topic[member] for topic in self["topics"]],
            index=pd.Index([topic["name"] for topic in self["topics"]], name="topic"),
            columns=[label["name"] for label in self["labels"]],
        )


def topics_frame(result: Mapping[str, Any]) -> pd.DataFrame:
    columns = ["id", "name", "size", "words", "emotion_words"]
    return pd.DataFrame(result["topics"], columns=columns).set_index("id")
