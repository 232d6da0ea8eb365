"""The Python package beside the command: python bench/python_package.py [ROWS] [ROUNDS].

The command reads ISEAR from a file, and the package from a DataFrame, with no cache. They take
turns, and each one's least time counts. The audit has only its baseline, so that it is short.
Imports are timed apart: a session pays for them once.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import common


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and on the processors, children included."""
    start, before = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - start, sum(os.times()[:4]) - before


def main(rows: int = 7666, rounds: int = 3) -> None:
    os.environ["EMOTOPIC_LIBRARY"] = str(common.BUILD / "libemotopic.so")
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))
    emotopic = import_module("emotopic")
    for name in "audit", "Classifier":
        print(f"importing {name}: {seconds(partial(getattr, emotopic, name))[1]:.2f} CPU seconds")
    frame = import_module("pandas").DataFrame(common.isear()[:rows], columns=["text", "label"])
    with tempfile.TemporaryDirectory() as folder:
        data = common.write_rows(Path(folder, "isear.tsv"), common.isear()[:rows])
        model = emotopic.Classifier(classifier="frozen", quiet=True).fit(frame.text, frame.label)
        model.save(f"{folder}/model")
        jobs = {
            "audit": (
                lambda: emotopic.audit(frame, methods="baseline", no_cache=True, quiet=True),
                lambda: common.emotopic(
                    "audit",
                    data,
                    "--methods=baseline",
                    "--no-cache",
                    "-o",
                    tempfile.mkdtemp(dir=folder),
                ),
            ),
            "embed": (
                lambda: emotopic.embed(frame, no_cache=True, quiet=True),
                lambda: common.emotopic("embed", data, "--no-cache", "-o", f"{folder}/out.npy"),
            ),
            "load and predict": (
                lambda: emotopic.Classifier.load(f"{folder}/model").predict_proba(frame.text),
                lambda: common.emotopic("predict", f"{folder}/model", data),
            ),
        }
        for name, sides in jobs.items():
            times = [[seconds(side) for side in sides] for _ in range(rounds)]
            for kind, unit in enumerate(("seconds", "CPU seconds")):
                python, command = (min(each[side][kind] for each in times) for side in (0, 1))
                common.compare(f"{name} from Python", unit, python, "the command", command)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
