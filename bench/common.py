"""What the comparison scripts share: corpora, running a measured process, and printing ratios.

EMOTOPIC_BUILD names the build folder, EMOTOPIC_CORPORA the folder of corpora.
"""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("EMOTOPIC_BUILD", Path(__file__).resolve().parent.parent / "build"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "emotopic-bench"
THREADS = len(os.sched_getaffinity(0))
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ROBERTA = "FacebookAI/roberta-base"
XLMR = "FacebookAI/xlm-roberta-base"
ENISEAR = "enisear/enISEAR_appraisal_majority.tsv"  # within corpora()
CLASSIFIER = CACHE / "roberta-classifier"  # written by speed_inputs.py

Row = tuple[str, str]  # a text, and its labels joined by commas


def corpora() -> Path:
    if "EMOTOPIC_CORPORA" not in os.environ:
        sys.exit("set EMOTOPIC_CORPORA to the folder that holds isear/ and goemotions/")
    return Path(os.environ["EMOTOPIC_CORPORA"])


def isear() -> list[Row]:
    header, *lines = (corpora() / "isear/isear.csv").read_text(encoding="utf-8").splitlines()
    label = header.split("|").index("Field1")
    records = (line.split("|") for line in lines)
    return [(" ".join("|".join(r[40:-2]).replace("á", " ").split()), r[label]) for r in records]


def goemotions(part: str = "train") -> list[Row]:
    folder = corpora() / "goemotions"
    names = (folder / "emotions.txt").read_text(encoding="utf-8").split()
    with (folder / f"{part}.tsv").open(encoding="utf-8", newline="") as file:
        return [
            (text, ",".join(names[int(number)] for number in numbers.split(",")))
            for text, numbers, _ in csv.reader(file, delimiter="\t")
        ]


def read_records(path: Path, encoding: str = "utf-8") -> list[dict[str, str]]:
    with path.open(encoding=encoding, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def write_rows(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([("text", "label"), *rows])
    return path


def tokenizer_file(model: str) -> Path:
    """Where speed_inputs.py keeps a copy of a model's tokenizer."""
    return CACHE / "tokenizers" / Path(model).name / "tokenizer.json"


@dataclass
class Run:
    """A finished process."""

    output: str
    seconds: float
    peak_mb: float
    cpu_seconds: float

    def json(self) -> Any:
        return json.loads(self.output)


def run(*command: object, env: Mapping[str, str] | None = None, stdin: Path | None = None) -> Run:
    """Runs a command to its end. Its peak memory is at least this process's, so stay small."""
    words = [str(word) for word in command]
    start = time.perf_counter()
    with (
        open(stdin or os.devnull) as source,
        subprocess.Popen(
            words,
            stdin=source,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, **(env or {})},
        ) as process,
    ):
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(words)}")
    seconds = time.perf_counter() - start
    return Run(output, seconds, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime)


def emotopic(
    *arguments: object, env: Mapping[str, str] | None = None, stdin: Path | None = None
) -> Run:
    return run(BUILD / "emotopic", *arguments, "--quiet", env=env, stdin=stdin)


def compare(what: str, unit: str, ours: float, peer_name: str, peer: float) -> None:
    """Prints both figures, and ours as a multiple of the peer's."""

    def figure(value: float) -> str:
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    print(
        f"{what}, {unit}: emotopic {figure(ours)}, {peer_name} {figure(peer)}, "
        f"ratio {ours / peer:.3g}",
        flush=True,
    )
