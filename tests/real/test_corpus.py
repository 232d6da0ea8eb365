"""The reader against the counts that the corpora's papers publish, and against Python's csv."""

import csv
from collections import Counter

import pytest

APPRAISALS = {  # Hofmann et al. 2020, Table 3
    "Attention": 673,
    "Certainty": 761,
    "Effort": 400,
    "Pleasant": 149,
    "Responsibility": 377,
    "Control": 228,
    "Circumstance": 240,
}
EMOTIONS = ["Anger", "Disgust", "Fear", "Guilt", "Joy", "Sadness", "Shame"]
GOLD_LAYOUTS = ["_appraisal", "_appraisal_majority", "_appraisal_merged"]
OTHER_LAYOUTS = ["", "_appraisal_a1", "_appraisal_a2", "_appraisal_a3"]


def test_isear(emotopic, corpora):
    result = emotopic("inspect", corpora / "isear/isear.csv", "--corpus", "isear")
    assert (result["rows"], result["dropped"], result["groups"]) == (7666, 0, 1096)
    counts = [1096, 1096, 1095, 1093, 1094, 1096, 1096]
    assert result["labels"] == dict(zip(map(str.lower, EMOTIONS), counts, strict=True))


@pytest.mark.parametrize("layout", GOLD_LAYOUTS + OTHER_LAYOUTS)
def test_enisear_emotions(emotopic, corpora, layout):
    result = emotopic("inspect", corpora / f"enisear/enISEAR{layout}.tsv", "--corpus", "enisear")
    assert (result["rows"], result["texts"], result["task"]) == (1001, 998, "single")
    assert result["labels"] == dict.fromkeys(EMOTIONS, 143)


@pytest.mark.parametrize("layout", GOLD_LAYOUTS)
@pytest.mark.parametrize("label", ["appraisals", ",".join(APPRAISALS)])
def test_enisear_appraisals(emotopic, corpora, layout, label):
    path = corpora / f"enisear/enISEAR{layout}.tsv"
    result = emotopic("inspect", path, "--corpus", "enisear", "--label", label)
    assert result["task"] == "multi"
    assert result["labels"] == result["appraisals"] == APPRAISALS


def test_enisear_appraisals_beside_emotions(emotopic, corpora):
    path = corpora / "enisear/enISEAR_appraisal_merged.tsv"
    result = emotopic("inspect", path, "--corpus", "enisear", "--appraisal", "appraisals")
    assert (result["task"], result["appraisals"]) == ("single", APPRAISALS)


def test_no_sentence_of_tales_is_lost_to_a_lone_quote(emotopic, corpora):
    tales = [path for path in (corpora / "tales").rglob("*") if path.suffix == ".emmood"]
    results = [emotopic("inspect", path, "--text", 4, "--label", 2) for path in tales]
    assert sum(result["rows"] for result in results) == 15302


def test_goemotions_lists(emotopic, corpora):
    path = corpora / "goemotions/train.tsv"
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    result = emotopic("inspect", path)
    assert (result["rows"], result["task"]) == (43410, "multi")
    assert result["labels"] == Counter(label for row in rows for label in row[1].split(","))


def test_emobank_ratings(emotopic, corpora):
    path = corpora / "emobank/emobank.csv"
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    result = emotopic("inspect", path, "--label", "V,A,D")
    assert (result["rows"], result["task"]) == (10062, "rating")
    means = {name: sum(float(row[name]) for row in rows) / len(rows) for name in "VAD"}
    assert result["ratings"]["means"] == pytest.approx(means)


def test_crowd_envent_needs_its_encoding(run, emotopic, corpora):
    arguments = ["inspect", corpora / "crowd-envent/enVent_gen_Data.csv", "--text=generated_text"]
    assert "--encoding" in run(*arguments, status=2).stderr
    result = emotopic(*arguments, "--encoding", "windows-1252")
    assert sorted(result["labels"].values()) == [275] * 2 + [550] * 11
