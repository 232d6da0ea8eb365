"""Audits of existing classifiers and repaired data, against NumPy, pandas and openpyxl."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

EVENTS = Path(__file__).resolve().parents[2] / "examples" / "events.csv"
COLUMNS = ["--text", "text", "--topic", "setting"]
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def test_reliance_is_that_of_the_answers_that_can_be_read(emotopic, tmp_path):
    frame = pd.read_csv(EVENTS)
    draws = np.random.default_rng(1)
    usual = frame.groupby("setting").emotion.transform(lambda labels: labels.mode()[0])
    clean = frame.emotion.where(draws.random(len(frame)) < 0.7, usual)
    readable = draws.random(len(frame)) < 0.95
    messy = ('"' + clean.str.title() + '."').where(readable, "I cannot say,\nsorry")
    answers = pd.DataFrame({"text": frame.text, "llm": messy}).sample(frac=1, random_state=1)
    answers.to_csv(tmp_path / "answers.csv")
    options = ["--label", "emotion", "--predictions", tmp_path / "answers.csv"]
    result = emotopic("audit", EVENTS, *COLUMNS, *options, "-o", tmp_path / "out")

    truth = pd.get_dummies(frame.emotion, dtype=float)
    said = pd.get_dummies(clean, dtype=float)[truth.columns][readable]
    leaning = (truth.groupby(frame.setting).transform("mean") - truth.mean())[readable]
    said_rest, leaning_rest = (
        part - part.groupby(frame.emotion).transform("mean") for part in (said, leaning)
    )
    expected = 100 * (said_rest * leaning_rest).sum().sum() / (leaning.abs().sum().sum() / 2)
    baseline = result["methods"]["baseline"]
    assert result["predictions"]["unusable"] == (~readable).sum()
    assert baseline["plain"] == pytest.approx(100 * (clean == frame.emotion)[readable].mean())
    assert baseline["reliance"]["value"] == pytest.approx(expected, rel=1e-4)


def test_a_hub_model_is_audited_under_the_datas_names(run, emotopic, tmp_path):
    data = tmp_path / "data.csv"
    frame = pd.read_csv(EVENTS).head(100)
    frame.to_csv(data, index=False)
    audit = ["audit", data, *COLUMNS, "--label", "pleasantness", "-o", tmp_path / "out"]
    assert "--rename-answers" in run(*audit, "--model", SENTIMENT, status=2).stderr
    result = emotopic(*audit, "--model", SENTIMENT, "--rename-answers", "POSITIVE=1,NEGATIVE=0")
    lines = run("predict", SENTIMENT, data, "--text", "text").stdout.splitlines()
    positive = np.array([json.loads(line)["label"] == "POSITIVE" for line in lines])
    accuracy = 100 * (positive == frame.pleasantness).mean()
    assert result["methods"]["baseline"]["plain"] == pytest.approx(accuracy)
    assert result["predictions"]["trained_on"] is None


def test_a_workbook_is_split_into_workbooks_of_the_same_values(emotopic, tmp_path):
    more = {"code": " 007", "digits": "42", "checked": True, "share": np.arange(200) / 7}
    frame = pd.read_csv(EVENTS).head(200).assign(**more)
    frame.loc[0, "text"] = '=HYPERLINK("a") <&> é\nnext'
    with pd.ExcelWriter(tmp_path / "data.xlsx", engine="openpyxl") as writer:
        frame.to_excel(writer, index=False)
        writer.book.active["A2"].data_type = "s"
    out = tmp_path / "parts"
    emotopic("split", tmp_path / "data.xlsx", *COLUMNS, "--label", "emotion", "-o", out)
    files = [out / f"{part}.xlsx" for part in ("train", "validation", "test")]
    cells = [cell for file in files for row in openpyxl.load_workbook(file).active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n", "b"}

    def rows_of(file):
        return list(openpyxl.load_workbook(file).active.values)[1:]

    written = [row for file in files for row in rows_of(file)]
    assert sorted(written, key=lambda row: row[-1]) == rows_of(tmp_path / "data.xlsx")


@pytest.mark.parametrize("name, folder", [("isear", "isear/isear.csv"), ("ssec", "ssec")])
def test_a_published_corpus_reads_back_from_its_parts(emotopic, corpora, tmp_path, name, folder):
    layout = ["--corpus", name]
    whole = emotopic("inspect", corpora / folder, *layout)
    result = emotopic("split", corpora / folder, *layout, "--kind", "by-label", "-o", tmp_path)
    if name == "ssec":
        layout = ["--text", whole["columns"]["text"], "--label", whole["columns"]["label"]]
    for part in result["parts"].values():
        read = emotopic("inspect", tmp_path / part["file"], *layout)
        assert (read["rows"], read["labels"]) == (part["rows"], part["labels"])
    assert sum(part["rows"] for part in result["parts"].values()) == whole["rows"]
