"""Times every feature through the command, C and Python, beside its peers, and prints the tables of
docs/speed.md, which has the method.

Each figure is saved in FOLDER as it is measured, so a run that was stopped goes on. Figures of
another build are measured again, the peers' with them.
"""

import argparse
import json
import sys
import time
from dataclasses import asdict
from fnmatch import fnmatch
from functools import partial
from hashlib import sha256
from pathlib import Path
from shutil import rmtree
from typing import Any

from common import BUILD, CACHE, THREADS, emotopic, run, tokenizer_file
from speed_cases import CASES, SIZES, Case
from speed_side import Job
from speed_tables import print_tables

HERE = Path(__file__).parent
PEER_ENV = {
    # Keeps freed memory, where glibc would hand it back and fault it in again at every step.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 40),
    "HF_HUB_OFFLINE": "1",
    # ONNX Runtime and OpenVINO report their use to their makers unless these are set.
    "ORT_DISABLE_TELEMETRY": "1",
    "CI": "true",
}

Figures = dict[str, Any]


def job_of(name: str, size: str, folder: Path) -> Job:
    case = CASES[name]
    source = getattr(case, size)
    data = [folder / "inputs" / file for file in source.split("+")]
    if case.command == "export":
        data = [Path(job_of(source, size, folder).ours)]
    output, ours = str(folder / "output"), str(folder / f"{name}-{size}")
    small = size == "small"
    return Job(case.command, case.options, list(map(str, data)), output, ours, case.rounds, small)


def output_option(job: Job, path: str) -> dict[str, str]:
    """Clears the way, since a finished study would be resumed."""
    rmtree(path, ignore_errors=True)
    if job.command in ("inspect", "predict"):
        return {}
    return {"output": path + ".npy" * (job.command == "embed")}


def by_command(job: Job, env: dict[str, str]) -> Figures:
    options = job.options | output_option(job, job.ours)
    model = [options.pop("model")] if "model" in options else []
    flags = [f"--{name}" + f"={value}" * (value != "true") for name, value in options.items()]
    done = emotopic(job.command, *model, *job.data, *flags, "--json", env=env)
    steps = {"train_seconds": done.json()["train_seconds"]} if job.command == "train" else {}
    return {"seconds": done.seconds, "peak_mb": done.peak_mb, **steps}


def by_tokenizer(job: Job) -> Figures:
    texts = Path(job.output + ".texts")
    texts.write_text("".join(text + "\0" for text in job.texts()), encoding="utf-8")
    folder = tokenizer_file(job.options["encoder"]).parent
    done = run(BUILD / "bench/bench_tokenize", folder, 512, texts, job.output + ".ids")
    return {
        "seconds": done.json()["encode_seconds"],
        "whole": done.seconds,
        "peak_mb": done.peak_mb,
    }


def by_c(job: Job, env: dict[str, str]) -> Figures:
    if job.command == "tokenize":
        return by_tokenizer(job)
    if job.command in ("embed", "predict") and "explain" not in job.options:
        source, options = job.output + ".texts", job.options
        Path(source).write_text("\n".join(job.texts()), encoding="utf-8")
    else:
        source = "job"
        options = job.options | output_option(job, job.output) | {"data": "\n".join(job.data)}
    words = [word for option in options.items() for word in option]
    done = run(BUILD / "bench/bench_call", source, job.command, *words, env=env)
    return {"seconds": done.json(), "peak_mb": done.peak_mb}


def by_python(side: str, jobs: list[Job], env: dict[str, str]) -> list[Figures]:
    start = time.time()
    listed = json.dumps([asdict(job) for job in jobs])
    measured: list[Figures] = run(
        sys.executable, HERE / "speed_side.py", side, listed, env=env
    ).json()
    for figures in measured:
        figures["whole"] = figures.pop("first_end") - start
    return measured


def by_peer(case: Case, peer: str, jobs: list[Job]) -> list[Figures]:
    """Its first run in an environment fills Python's and Numba's caches, and is not counted."""
    used = CACHE / "used" / sha256(f"{sys.prefix} {peer}".encode()).hexdigest()
    measure_peer = partial(by_python, case.peers[peer], env=case.env | PEER_ENV)
    if not used.exists():
        measure_peer(jobs)
        used.parent.mkdir(parents=True, exist_ok=True)
        used.touch()
    return measure_peer(jobs)


def measure(case: Case, side: str, jobs: list[Job]) -> list[Figures]:
    if "model" in case.options:  # or the first side would wait for the disk
        by_command(jobs[0], case.env)
    if side in case.peers:
        return by_peer(case, side, jobs)
    if side == "Python":
        return by_python("speed_side package", jobs, case.env)
    way = by_command if side == "command" else by_c
    return [
        min((way(job, case.env) for _ in range(job.rounds)), key=lambda figures: figures["seconds"])
        for job in jobs
    ]


def complete(name: str, folder: Path, again: bool, sides: list[str] | None = None) -> Figures:
    """A feature's figures by side and size; those that are missing are measured."""
    case, path = CASES[name], folder / f"{name}.json"
    build = sha256((BUILD / "libemotopic.so").read_bytes()).hexdigest()
    setting = {"build": build, "threads": THREADS, "case": repr(case)}
    saved = json.loads(path.read_text()) if path.exists() and not again else {}
    figures: Figures = saved["figures"] if saved.get("setting") == setting else {}
    sizes = [size for size in SIZES if getattr(case, size)]
    for side in sides or (*case.ways, *case.peers):
        if side in figures:
            continue
        if case.command == "export":
            for size in sizes:
                complete(getattr(case, size), folder, False, ["command"])
        print(f"{name}: {side}", file=sys.stderr, flush=True)
        jobs = [job_of(name, size, folder) for size in sizes]
        figures[side] = dict(zip(sizes, measure(case, side, jobs), strict=True))
        path.with_suffix(".new").write_text(json.dumps({"setting": setting, "figures": figures}))
        path.with_suffix(".new").replace(path)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=CACHE / "speed", metavar="FOLDER")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN", help=" ".join(CASES))
    parser.add_argument("--again", action="store_true", help="ignore the saved figures")
    arguments = parser.parse_args()
    for pattern in arguments.only:
        if not any(fnmatch(name, pattern) for name in CASES):
            parser.error(f"no feature matches {pattern}; there are {', '.join(CASES)}")
    names = [name for name in CASES if any(fnmatch(name, each) for each in arguments.only)]
    folder = arguments.folder.resolve()
    recipe, made = (HERE / "speed_inputs.py").read_text(), folder / "inputs/made-by.py"
    if not made.exists() or made.read_text() != recipe:
        print("writing the inputs", file=sys.stderr, flush=True)
        run(sys.executable, HERE / "speed_inputs.py", made.parent)
        made.write_text(recipe)
    print_tables({name: complete(name, folder, arguments.again) for name in names})


if __name__ == "__main__":
    main()
