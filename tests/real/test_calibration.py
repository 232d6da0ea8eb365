"""Topics planted in real texts get their verdicts, from the benchmark as from the command."""

import importlib
from pathlib import Path

import pytest

FINDINGS = ("association", "excess_gap", "reliance")


@pytest.fixture(scope="module")
def calibration(corpora):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).resolve().parents[2] / "bench")
        return importlib.import_module("calibration")


def benchmark_record(calibration, trial, folder):
    pool = calibration.VectorPool(folder / "pool")
    return calibration.record(trial, calibration.audit(trial, pool, None))


@pytest.mark.parametrize(
    ("case", "corpus", "expected"),
    [
        ("A", "goemotions", set()),
        ("B", "crowd-envent", {"association"}),
        ("C", "isear", set()),
        ("E", "isear", set(FINDINGS)),
    ],
)
def test_planted_cases_get_their_verdicts(calibration, tmp_path, case, corpus, expected):
    record = benchmark_record(calibration, calibration.Trial(case, corpus, 1500, 1), tmp_path)
    assert all(record[name]["verdict"] != "invalid" for name in FINDINGS)
    assert {name for name in FINDINGS if record[name]["verdict"] == "found"} == expected


def test_the_benchmark_gives_the_figures_of_the_command(calibration, emotopic, tmp_path):
    trial = calibration.Trial("E", "isear", 500, 1)
    data = calibration.write_planted(tmp_path / "planted.csv", calibration.draw_rows(trial))
    options = ("--text", "text", "--label", "label", "--topic", "topic", "--methods", "baseline")
    result = emotopic("audit", data, *options, "--seed", trial.seed, "-o", tmp_path / "out")
    assert calibration.record(trial, result) == benchmark_record(calibration, trial, tmp_path)
