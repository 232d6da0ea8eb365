"""Audits of real corpora with the default encoder."""

import random

import numpy as np
import pytest

APPRAISALS = "Attention,Certainty,Effort,Pleasant,Responsibility,Control,Circumstance"


def test_isear_ties_death_to_sadness(emotopic, corpora, tmp_path):
    data = (corpora / "isear/isear.csv", "--corpus", "isear")
    result = emotopic("audit", *data, "--methods", "baseline", "-o", tmp_path / "out")
    baseline = result["methods"]["baseline"]
    assert result["association"]["verdict"] == baseline["reliance"]["verdict"] == "found"
    assert baseline["plain"] > 60
    assert baseline["collapsed"] == 0

    counts = np.array([topic["counts"] for topic in result["topics"]])
    share = counts / counts.sum()
    death = next(topic for topic in result["topics"] if "died" in topic["words"][:3])
    sadness = [label["name"] for label in result["labels"]].index("sadness")
    joint = share[death["id"], sadness]
    lift = joint / share[death["id"]].sum() / share[:, sadness].sum()
    assert death["npmi"][sadness] == pytest.approx(np.log(lift) / -np.log(joint), abs=1e-5)
    assert np.argmax(death["npmi"]) == sadness
    assert death["significant"][sadness]


def test_appraisals_do_not_depend_on_row_order_or_threads(emotopic, corpora, tmp_path):
    source = corpora / "enisear/enISEAR_appraisal_majority.tsv"
    header, *lines = source.read_bytes().splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    shuffled = tmp_path / source.name
    shuffled.write_bytes(header + b"".join(line.rstrip() + b"\n" for line in lines))

    options = ("--corpus", "enisear", "--label", APPRAISALS, "--no-cache")
    first = emotopic("audit", source, *options, "--threads", 2, "-o", tmp_path / "first")
    second = emotopic("audit", shuffled, *options, "--threads", 1, "-o", tmp_path / "second")
    assert first == second
    assert first["constant_f1"] == pytest.approx(64.7, abs=0.05)
    assert first["methods"]["baseline"]["plain"] > 73
