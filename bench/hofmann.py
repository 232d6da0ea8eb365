"""The table of Hofmann et al. 2020 on enISEAR: emotopic beside PyTorch, on the same word vectors
and the paper's own folds. Finished work is kept in --work, so a stopped run goes on from there.

    EMOTOPIC_CORPORA=corpora python bench/hofmann.py glove.840B.300d.txt --rounds 10
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from common import CACHE, ENISEAR, THREADS, compare, corpora, emotopic, run

PAPER = {
    "appraisal": 75,
    "emotion": 60,
    "pipeline": 48,
    "from-appraisal": 66,
    "multitask": 59,
    "oracle": 70,
}
FOLDS = 10
Outcome = dict[str, Any]  # {tasks: {name: micro-F1}, wall, cpu}


def ours(options: argparse.Namespace, table: Path, splits: Path) -> Outcome:
    """The times include reading the vectors."""
    path = options.work / f"emotopic-{options.rounds}-{options.threads}.json"
    if not path.exists():
        done = emotopic(
            *("crossval", table, "--corpus", "enisear", "--recipe", "hofmann", "--json"),
            *("--vectors", options.vectors, "--folds", splits, "--repeats", options.rounds),
            *("--threads", options.threads),
        )
        tasks = {name: task["micro_f1"] for name, task in done.json()["tasks"].items()}
        path.write_text(json.dumps({"tasks": tasks, "wall": done.seconds, "cpu": done.cpu_seconds}))
    return json.loads(path.read_text())


def peer(options: argparse.Namespace, table: Path, splits: Path) -> Outcome:
    """The times are those of the fits alone."""
    folder = options.work / f"pytorch-{options.precision}-{options.threads}"
    folder.mkdir(exist_ok=True)
    names = [
        (f"round{r + 1}", f"testset{f + 1}") for r in range(options.rounds) for f in range(FOLDS)
    ]
    paths = [folder / f"{first}-{second}.json" for first, second in names]
    if not all(path.exists() for path in paths):
        run(
            *(sys.executable, Path(__file__).with_name("hofmann_peer.py"), table, options.vectors),
            *(folder, *(splits.joinpath(*name) for name in names), "--threads", options.threads),
            *(["--bf16"] if options.precision == "bf16" else []),
        )
    folds = [json.loads(path.read_text()) for path in paths]

    def pooled(task: str) -> float:
        hits, marks = map(sum, zip(*(fold["tasks"][task] for fold in folds), strict=True))
        return 100 * hits / marks

    times = {clock: sum(fold[clock] for fold in folds) for clock in ("wall", "cpu")}
    return {"tasks": {task: pooled(task) for task in PAPER}, **times}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, help="a plain text file of word vectors")
    parser.add_argument("--rounds", type=int, default=1, choices=range(1, 11))
    parser.add_argument("--threads", type=int, default=THREADS)
    parser.add_argument("--precision", default="bf16", choices=["bf16", "fp32"], help="PyTorch's")
    parser.add_argument("--work", type=Path, help="one folder for each file of vectors")
    options = parser.parse_args()
    options.work = options.work or CACHE / "hofmann" / options.vectors.name
    options.work.mkdir(parents=True, exist_ok=True)

    table = corpora() / ENISEAR
    own, other = (side(options, table, table.with_name("cv_splits")) for side in (ours, peer))
    print(f"{'micro-F1':16}{'paper':>8}{'emotopic':>10}{'PyTorch':>10}{'difference':>12}")
    for task, published in PAPER.items():
        a, b = own["tasks"][task], other["tasks"][task]
        print(f"{task:16}{published:8}{a:10.1f}{b:10.1f}{a - b:+12.1f}")
    for clock in ("wall", "cpu"):
        what = f"{options.rounds} x {FOLDS} folds"
        compare(what, f"{clock} seconds", own[clock], "PyTorch", other[clock])


if __name__ == "__main__":
    main()
