"""predict and evaluate with a hub classifier, beside scikit-learn."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

# Model-written and model-labelled. Some are hard on purpose, so that there are errors to count.
ROWS = [
    ("What a lovely, generous film.", "positive"),
    ("I passed the exam and cried all evening.", "positive"),
    ("The tumour turned out to be nothing.", "positive"),
    ("Crème brûlée in 東京 😀", "positive"),
    ("Not bad at all.", "positive"),
    ("Oh great, another wonderful Monday in traffic.", "negative"),
    ("My dog died.", "negative"),
    ("dull " * 600, "negative"),
]
TEXTS = [text for text, _ in ROWS]


def predict(run, texts, *options):
    lines = run("predict", SST2, *options, input="\n".join(texts)).stdout.splitlines()
    return np.array([list(json.loads(line)["scores"].values()) for line in lines])


@pytest.fixture(scope="module")
def reference(run):
    """The probabilities of NEGATIVE and POSITIVE."""
    return predict(run, TEXTS, "--precision", "fp32")


def test_a_text_scores_the_same_alone_and_in_a_batch(run, reference):
    assert predict(run, TEXTS[3:4], "--precision", "fp32") == pytest.approx(
        reference[3:4], abs=1e-5
    )
    batch = predict(run, TEXTS)
    assert batch == pytest.approx(reference, abs=0.03)
    assert predict(run, TEXTS[3:4]) == pytest.approx(batch[3:4], abs=0.01)


@pytest.mark.skipif("vnni" not in Path("/proc/cpuinfo").read_text(), reason="int8 needs VNNI")
def test_int8_is_close_to_fp32_and_ignores_its_batch(run, reference):
    options = "--precision", "int8", "--device", "cpu"
    batch = predict(run, TEXTS, *options)
    assert np.log(batch) == pytest.approx(np.log(reference), abs=0.3)
    assert not np.array_equal(batch, reference)
    assert np.array_equal(predict(run, TEXTS[3:4], *options), batch[3:4])


def test_evaluate_equals_scikit_learn(emotopic, reference, tmp_path):
    path = tmp_path / "rows.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *ROWS])
    result = emotopic("evaluate", SST2, path, "--precision", "fp32")

    truth = [int(label == "positive") for _, label in ROWS]
    answers = reference.argmax(1)
    assert result["truncated"] == 1
    assert 50 <= result["micro_f1"] < 100
    assert result["confusion"]["counts"] == confusion_matrix(truth, answers).tolist()
    for average in ("micro", "macro"):
        expected = 100 * f1_score(truth, answers, average=average)
        assert result[f"{average}_f1"] == pytest.approx(expected)
    per_label = np.array(precision_recall_fscore_support(truth, answers)).T * [100, 100, 100, 1]
    ours = np.array([list(scores.values()) for scores in result["labels"].values()])
    assert ours == pytest.approx(per_label)
