"""Studies on a real Slurm, whose arrays have at most 3 tasks.

tests/slurm/with-cluster pytest tests/slurm
"""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("EMOTOPIC_BUILD", ROOT / "build")).resolve()
ENCODER = ROOT / "tests/data/tiny-encoder"

# The audit and the cross-validation have fits that need earlier ones.
STUDIES = {
    "audit": "a.csv --topics 3 --folds 2 --controls 0 --methods grl,mask,leace "
    "--lambda-sweep 0.1,1 --epochs 120",
    "crossval": "a.csv --appraisal pleasant,own --task pipeline,emotion --folds 6 --epochs 1000",
    "transfer": "a.csv b.csv --topics 3 --classifier finetune --methods mask --repeats 2 "
    f"--epochs 5 --topic-encoder {ENCODER}",
}

if "emotopic-slurm-" not in os.environ.get("SLURM_CONF", ""):
    pytest.skip("these run under tests/slurm/with-cluster only", allow_module_level=True)


@pytest.fixture(scope="module", autouse=True)
def workspace(tmp_path_factory):
    with (ROOT / "examples/events.csv").open() as file:
        rows = list(csv.DictReader(file))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("slurm"))
        patch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
        for name, part in ("a.csv", rows[:300]), ("b.csv", rows[300:500]):
            with open(name, "w") as file:
                table = csv.writer(file)
                table.writerow(["text", "label", "pleasant", "own"])
                for row in part:
                    text, label = row["text"], row["emotion"]
                    table.writerow([text, label, int(label == "joy"), int(text[0] == "I")])
        yield


def start(command, output, *more):
    words = [BUILD / "emotopic", command, *STUDIES[command].split(), "--label", "label", "--json"]
    words += ["--encoder", ENCODER, "--threads", "1", "-o", output, *more]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process, status=0):
    printed, notes = process.communicate(timeout=120)
    assert process.returncode == status, notes
    return printed, notes


def findings(printed):
    """A result, less its timings and the list of devices."""
    return json.loads(
        printed,
        object_hook=lambda members: {
            name: value
            for name, value in members.items()
            if name != "computed_on" and not name.endswith("seconds")
        },
    )


@cache
def local(command):
    return findings(finish(start(command, f"local-{command}"))[0])


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found


def queue():
    return subprocess.check_output(["squeue", "-h", "-r", "-o", "%i"], text=True).split()


def worker_of(output, shard):
    """The process of one of the jobs that this test submitted."""
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            words = os.fsdecode(path.read_bytes()).split("\0")
        except OSError:
            continue
        if f"--output={output}" in words and f"--shard={shard}" in words:
            return int(path.parent.name)
    return None


@pytest.mark.parametrize("command", STUDIES)
def test_findings_equal_a_local_runs(command):
    output = Path(f"it's 100%j $(touch hit) {command}")
    options = "--on", "slurm", "--jobs", "4", "--partition", "main", "--time", "5"
    printed, _ = finish(start(command, output, *options, "--sbatch", "--comment='a b'"))
    assert findings(printed) == local(command)
    assert findings((output / "result.json").read_text()) == local(command)
    assert (output / "report.html").stat().st_size > 0
    assert not Path("hit").exists()


@pytest.mark.parametrize("command", STUDIES)
def test_a_killed_worker_costs_only_its_missing_fits(command):
    output = Path(f"killed-{command}").resolve()
    options = "--on", "slurm", "--jobs", "2"
    first = start(command, output, *options)
    worker = wait_for(lambda: worker_of(output, "1/2"))
    os.setpriority(os.PRIO_PROCESS, worker, 19)  # lest it finish while this test waits for a core
    wait_for((output / "slurm/jobs.json").exists)
    planned = json.loads((output / "slurm/jobs.json").read_text())["fits"]
    wait_for((output / planned[0]).exists)
    os.kill(worker, signal.SIGKILL)
    assert "fits missing" in finish(first, status=1)[1]
    assert not (output / "result.json").exists()

    kept = {path: path.stat().st_ino for path in output.glob("fits/*.fit")}
    printed, notes = finish(start(command, output, *options))
    assert "Submitted 1 of 2 shards" in notes
    assert findings(printed) == local(command)
    assert all(path.stat().st_ino == inode for path, inode in kept.items())


def test_queued_jobs_outlive_the_command_and_are_not_submitted_twice():
    wait_for(lambda: not queue())
    options = "--on", "slurm", "--jobs", "4", "--partition", "shut"
    follower = start("crossval", "queued", *options)
    next(line for line in follower.stderr if "PartitionDown" in line)
    follower.send_signal(signal.SIGTERM)
    cancel = re.search("`(scancel .*?)`", finish(follower, status=-signal.SIGTERM)[1])[1]
    jobs = queue()
    assert len(jobs) == 5
    finish(start("crossval", "queued", *options, "--no-wait"))
    assert queue() == jobs
    subprocess.run(cancel.split(), check=True)
    wait_for(lambda: not queue())


def test_python_hands_over_a_frame(monkeypatch):
    monkeypatch.setenv("EMOTOPIC_LIBRARY", str(BUILD / "libemotopic.so"))
    monkeypatch.setattr(sys, "path", [str(ROOT / "python"), *sys.path])
    import emotopic
    import pandas as pd

    frame = pd.read_csv("a.csv")
    options = {"label": "label", "encoder": ENCODER, "topics": 3, "held_out": 0, "threads": 1}
    there = emotopic.audit(frame, output="frame", on="slurm", **options)
    here = emotopic.audit(frame, **options)
    assert findings(json.dumps(dict(there))) == findings(json.dumps(dict(here)))
    assert there.report
    with pytest.raises(ValueError, match="a folder that all of them can reach|needs"):
        emotopic.audit(frame, on="slurm", **options)
