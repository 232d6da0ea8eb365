"""The CNN beside PyTorch, and the linear classifier beside scikit-learn."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

WORDS = [
    "i",
    "was",
    "so",
    "glad",
    "sad",
    "when",
    "my",
    "dog",
    "came",
    "home",
    "left",
    "the",
    "house",
]
TEXTS = ["i was so glad", "sad", "when my zebra left the the house", "zebra", " ".join(WORDS * 9)]


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def train(run, folder, *options):
    """A model of random rows, its weights and its words. No validation, so no temperature."""
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(WORDS, random.integers(1, 9))) for _ in range(60)]
    data = write_rows(folder / "rows.csv", [(text, "abc"[len(text) % 3]) for text in texts])
    model = folder / "model"
    run("train", data, "-o", model, "--validation-share", 0, "--epochs", 5, *options)
    words = json.loads((model / "words.json").read_text())
    return model, texts, load_file(model / "model.safetensors"), words


def predict(run, model: Path, *options):
    lines = run("predict", model, *options, input="\n".join(TEXTS)).stdout.splitlines()
    return np.array([list(json.loads(line)["scores"].values()) for line in lines])


def layer(weights, name, x):
    return functional.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])


def test_the_cnn_equals_pytorch(run, tmp_path):
    given = np.random.default_rng(1).normal(size=(len(WORDS), 21)).astype(np.float32)
    vectors = dict(zip(WORDS, given, strict=True))
    lines = (f"{word} {' '.join(map(str, vector))}\n" for word, vector in vectors.items())
    (tmp_path / "vectors.txt").write_text("".join(lines))
    options = "--recipe", "hofmann", "--vectors", tmp_path / "vectors.txt"
    model, _, weights, _ = train(run, tmp_path, *options)

    def probabilities(text):
        rows = [vectors.get(word, np.zeros(21, np.float32)) for word in text.split()]
        channels, pooled = torch.tensor(np.array(rows)).T, []
        for first, size in ((0, 2), (2, 3), (5, 4)):
            filters = torch.stack([weights[f"taps.{first + i}.weight"] for i in range(size)], 2)
            padded = functional.pad(channels, (0, size - 1))
            responses = functional.conv1d(padded, filters, weights[f"taps.{first}.bias"])
            pooled.append(responses.relu().amax(1))
        hidden = layer(weights, "head.hidden.0", torch.cat(pooled)).relu()
        return layer(weights, "head.output", hidden).softmax(0)

    expected = torch.stack([probabilities(text) for text in TEXTS]).numpy()
    assert expected.std(0).min() > 0.02
    assert predict(run, model, "--precision", "fp32") == pytest.approx(expected, abs=1e-5)
    assert predict(run, model) == pytest.approx(expected, abs=0.02)


def test_the_linear_model_reads_scikit_learns_tf_idf(run, tmp_path):
    model, texts, weights, words = train(run, tmp_path, "--classifier", "linear")
    vectorizer = TfidfVectorizer(analyzer=str.split, vocabulary=words["words"]).fit(texts)
    assert words["idf"] == pytest.approx(vectorizer.idf_, abs=1e-5)
    features = torch.tensor(vectorizer.transform(TEXTS).toarray()).float()
    expected = layer(weights, "head.output", features @ weights["words.weight"][1:]).softmax(1)
    assert predict(run, model) == pytest.approx(expected.numpy(), abs=1e-5)


def single_label_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [(r[0], f"c{r[1]}") for r in csv.reader(file, delimiter="\t") if "," not in r[1]]


def test_the_linear_model_beats_a_default_logistic_regression(emotopic, corpora, tmp_path):
    known = single_label_rows(corpora / "goemotions/train.tsv")[:3000]
    unseen = single_label_rows(corpora / "goemotions/test.tsv")
    model = tmp_path / "model"
    emotopic("train", write_rows(tmp_path / "a.csv", known), "--classifier", "linear", "-o", model)
    ours = emotopic("evaluate", model, write_rows(tmp_path / "b.csv", unseen))["micro_f1"]

    (texts, labels), (new_texts, truth) = zip(*known, strict=True), zip(*unseen, strict=True)
    vectorizer = TfidfVectorizer()
    features, new_features = vectorizer.fit_transform(texts), vectorizer.transform(new_texts)
    assert ours > 100 * LogisticRegression().fit(features, labels).score(new_features, truth)
