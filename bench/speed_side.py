"""Times one Python side of speed.py, ours or a peer's, in a process of its own.

    python bench/speed_side.py 'MODULE FUNCTION ARGUMENT...' JOBS

JOBS is a JSON list of Jobs, the small one first. FUNCTION takes a Job and the ARGUMENTs, loads what
stays outside the clock, and returns the work to time. That may return figures to record.
"""

import csv
import json
import os
import re
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from shutil import rmtree
from typing import Any

from common import BUILD, Row

Work = Callable[[], Any]


@dataclass
class Job:
    command: str
    options: dict[str, str]
    data: list[str]
    output: str  # a path that is free whenever the work starts
    ours: str  # what the command wrote for this job
    rounds: int
    small: bool

    def rows(self, index: int = 0) -> list[Row]:
        with open(self.data[index], encoding="utf-8", newline="") as file:
            return [(row["text"], row["label"]) for row in csv.DictReader(file, delimiter="\t")]

    def texts(self, index: int = 0) -> list[str]:
        return [text for text, _ in self.rows(index)]

    def result(self) -> Any:
        return json.loads(Path(self.ours, "result.json").read_text())


def package(job: Job) -> Work:
    """Our package, on DataFrames; an estimator has its model loaded."""
    os.environ["EMOTOPIC_LIBRARY"] = str(BUILD / "libemotopic.so")
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))
    emotopic, pandas = import_module("emotopic"), import_module("pandas")
    options: dict[str, Any] = {"quiet": True}
    for name, value in job.options.items():
        options[name.replace("-", "_")] = value == "true" or value
    if job.command in ("embed", "predict"):
        texts, explains = job.texts(), options.pop("explain", False)
        if job.command == "embed":
            answer = emotopic.Encoder(**options).transform
        else:
            model = emotopic.Classifier.load(options.pop("model"), **options)
            answer = model.explain if explains else model.predict_proba
        answer(texts[:1])
        return lambda: answer(texts)
    data = [
        pandas.DataFrame(job.rows(index), columns=["text", "label"]) if ".tsv" in path else path
        for index, path in enumerate(job.data)
    ]
    if job.command != "inspect":
        options["output"] = job.output
    return lambda: emotopic.run(job.command, *data, **options)


def peak_mb() -> float:
    found = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(found[0]) * 1024 / 1e6


def measure(job: Job, work: Work) -> dict[str, Any]:
    """A small job runs once more at first: that ends the cold start, and warms up the rest."""
    seconds, ends = [], []
    for _ in range(job.rounds + job.small):
        rmtree(job.output, ignore_errors=True)
        start = time.perf_counter()
        figures = work()
        seconds.append(time.perf_counter() - start)
        ends.append(time.time())
    figures = figures if isinstance(figures, dict) else {}
    return {"seconds": min(seconds), "first_end": ends[0], "peak_mb": peak_mb(), **figures}


def main(side: str, jobs: str) -> None:
    warnings.simplefilter("ignore")
    module, name, *arguments = side.split()
    prepare = getattr(import_module(module), name)
    listed = [Job(**members) for members in json.loads(jobs)]
    print(json.dumps([measure(job, prepare(job, *arguments)) for job in listed]))


if __name__ == "__main__":
    main(*sys.argv[1:])
