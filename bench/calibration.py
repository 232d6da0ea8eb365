"""Audits many corpora whose topic bias is known, and says how often the verdicts are right.

    python bench/calibration.py RUNS.jsonl [--cases CASE...] [--share X] [--first N]

Each finished run adds a line to RUNS.jsonl, and runs that are there are not repeated. The tables
are of the whole file; `--share 0` only prints them. docs/calibration.md describes the cases.
"""

import argparse
import json
import math
import os
import tempfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from calibration_tables import print_tables
from common import BUILD, run
from planting import (
    BARE,
    CORPORA,
    HEAVY,
    INVISIBLE,
    LIGHT,
    Corpus,
    Planted,
    corpus,
    heaps,
    plant,
    plant_by_author,
    with_feelings,
    with_noise,
    write_planted,
)
from vector_pool import VectorPool

Cells = Mapping[tuple[str, int], int]  # the number of runs for a corpus and a number of rows
GIVEN = {"topic": "topic"}
BY_AUTHOR = {"topic": "topic", "group": "group"}
NO_FEELINGS = {"emotion-words": os.devnull}


def every_corpus(runs_by_size: Mapping[int, int]) -> Cells:
    return {(name, rows): runs for name in CORPORA for rows, runs in runs_by_size.items()}


def whole(source: Corpus, _rows: int, _seed: int) -> Corpus:
    return source


def sample_of_texts(source: Corpus, _rows: int, _seed: int) -> Corpus:
    """Keeps the pool of a rarely used form small."""
    return Corpus(source.rows[::4], source.settings, source.columns)


def heaps_of_words(source: Corpus, rows: int, seed: int) -> Corpus:
    return with_feelings(source, heaps(max(rows, 5000)), seed)


def events_with_feelings(source: Corpus, rows: int, seed: int) -> Corpus:
    events = sample_of_texts(corpus("isear"), rows, seed).rows
    return with_feelings(source, [row.text for row in events], seed)


@dataclass(frozen=True)
class Case:
    dose: float
    form: str
    cells: Cells
    options: Mapping[str, str] = field(default_factory=GIVEN.copy)
    texts: Callable[[Corpus, int, int], Corpus] = whole
    noise: float = 0


NEGATIVE = {**every_corpus({500: 24, 1500: 24, 5000: 18}), ("goemotions", 20000): 6}
SMALL = every_corpus({1500: 14})
FEW = every_corpus({1500: 5})
ISEAR = {("isear", 1500): 10}
DISCOVERED: Mapping[str, str] = {}
NO_GAP = {"held-out": "0"}  # a tenth of the work, and the same association and reliance
BY_LDA = {"topic-model": "lda", **NO_GAP}
POWER = {**every_corpus({500: 20, 1500: 20, 5000: 20}), ("isear", 5000): 60}

CASES = {
    "A": Case(0, LIGHT, NEGATIVE),
    "B": Case(0.5, INVISIBLE, NEGATIVE),
    "C": Case(0.6, BARE, every_corpus({500: 32, 1500: 27, 5000: 8}), DISCOVERED, heaps_of_words),
    "A-heavy": Case(0, HEAVY, ISEAR, texts=sample_of_texts),
    "A-authors": Case(0, LIGHT, SMALL, BY_AUTHOR | NO_GAP),
    "B-authors": Case(0.5, INVISIBLE, SMALL, BY_AUTHOR),
    "B-noisy": Case(0.5, INVISIBLE, SMALL, GIVEN | NO_GAP, noise=0.2),
    "C-synonyms": Case(0.6, HEAVY, ISEAR, NO_GAP, events_with_feelings),
    "C-unlisted": Case(0.6, HEAVY, ISEAR, NO_FEELINGS | NO_GAP, events_with_feelings),
    "C-lda": Case(0.6, BARE, ISEAR, BY_LDA, heaps_of_words),
    "D-5": Case(0.05, LIGHT, every_corpus({5000: 10}), GIVEN | NO_GAP),
    "D": Case(0.15, LIGHT, {**POWER, ("goemotions", 20000): 5}, GIVEN | NO_GAP),
    "D-noisy": Case(0.15, LIGHT, every_corpus({5000: 10}), GIVEN | NO_GAP, noise=0.2),
    "E": Case(0.5, LIGHT, every_corpus({500: 6, 1500: 6, 5000: 4})),
    "E-discovered": Case(0.5, HEAVY, ISEAR, NO_GAP, sample_of_texts),
    "E-lda": Case(0.5, HEAVY, ISEAR, BY_LDA, sample_of_texts),
    "E-tiny": Case(0.5, LIGHT, FEW, BY_AUTHOR | {"topic": "group"} | NO_GAP),
    "F": Case(1, LIGHT, FEW, GIVEN | NO_GAP),
}


class Trial(NamedTuple):
    case: str
    corpus: str
    rows: int
    number: int

    @property
    def seed(self) -> int:
        return zlib.crc32(" ".join(map(str, self)).encode()) >> 1


def trials(cases: list[str], share: float, first: int) -> Iterator[Trial]:
    """In an order that fills all cells evenly, so that a stopped benchmark is a smaller one."""
    placed = [
        (index / runs, Trial(case, *cell, first + index))
        for case in cases
        for cell, runs in CASES[case].cells.items()
        for index in range(math.ceil(share * runs))
    ]
    return (trial for _, trial in sorted(placed))


def draw_rows(trial: Trial) -> list[Planted]:
    case = CASES[trial.case]
    source = case.texts(corpus(trial.corpus), trial.rows, trial.seed)
    sow = plant_by_author if "group" in case.options else plant
    rows = sow(source, trial.rows, case.dose, trial.seed, case.form)
    return with_noise(rows, case.noise, trial.seed)


def audit(trial: Trial, pool: VectorPool, fits: Path | None) -> dict[str, Any]:
    rows, columns = draw_rows(trial), corpus(trial.corpus).columns
    with tempfile.TemporaryDirectory() as folder:
        vectors = Path(folder, "vectors.npy")
        np.save(vectors, pool.vectors([row.text for row in rows]))
        options = {
            "data": write_planted(Path(folder, "planted.csv"), rows, columns),
            "output": Path(fits or folder, "-".join(map(str, trial))),
            "text": "text",
            "label": ",".join(columns),
            "methods": "baseline",
            "seed": trial.seed,
            "no-cache": "true",
            **CASES[trial.case].options,
        }
        words = [word for option in options.items() for word in option]
        result: dict[str, Any] = run(BUILD / "bench/bench_audit", vectors, *words).json()
    return result


def record(trial: Trial, result: dict[str, Any]) -> dict[str, Any]:
    baseline = result["methods"]["baseline"]
    findings = {
        "association": result["association"],
        **{name: baseline[name] for name in ("excess_gap", "reliance", "reliance_check")},
    }
    for finding in filter(None, findings.values()):
        finding.pop("explanation", None)
    topics = result["topics"]
    return {
        **trial._asdict(),
        **findings,
        "topics": len(topics),
        "feeling_topics": sum(topic["emotion_words"] for topic in topics),
        "topic_check": result["topic_check"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--share", type=float, default=1, help="of each cell's usual runs")
    parser.add_argument("--first", type=int, default=1, help="the first run's number")
    parser.add_argument("--fits", type=Path, help="keeps the fits, to try other statistics on")
    arguments = parser.parse_args()
    arguments.runs.touch()
    records = [json.loads(line) for line in arguments.runs.read_text().splitlines()]
    done = {Trial(*(line[name] for name in Trial._fields)) for line in records}
    pool = VectorPool()
    for trial in trials(arguments.cases, arguments.share, arguments.first):
        if trial not in done:
            records.append(record(trial, audit(trial, pool, arguments.fits)))
            with arguments.runs.open("a") as file:
                print(json.dumps(records[-1]), file=file)
    print_tables(records)


if __name__ == "__main__":
    main()
