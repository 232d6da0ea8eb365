"""The fixes beside NumPy, SciPy and scikit-learn, through the models that train --debias saves."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from safetensors.numpy import load_file
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression

TINY = Path(__file__).resolve().parents[1] / "data" / "tiny-encoder"
CUES, PLACES = ["afraid", "happy", "sad"], ["school", "hospital", "road"]
FILLERS = ["my", "friend", "was", "at", "the", "when", "dog", "car", "today", "very", "her", "home"]
COLUMNS = {"single": "label", "multi": "a,b,c", "rating": "level"}
PRIOR_ROWS = 0.5


class Corpus:
    """A cue and a place follow the label in some of the rows; the place is the topic."""

    def __init__(self, folder, rows, fillers):
        random = np.random.default_rng(0)
        self.label = random.choice(3, rows, p=[0.5, 0.3, 0.2])
        cue, self.topic = (
            np.where(random.random(rows) < share, self.label, random.integers(3, size=rows))
            for share in (0.5, 0.6)
        )
        self.texts = [
            " ".join([*random.choice(FILLERS, fillers), CUES[c], PLACES[t]])
            for c, t in zip(cue, self.topic, strict=True)
        ]
        self.one_hot = np.eye(3)[self.label]
        self.sets = np.maximum(self.one_hot, random.random((rows, 3)) < 0.15)
        self.level = 10.0 * self.label + random.integers(8, size=rows)
        self.path = folder / "rows.csv"
        with self.path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["text", "label", "a", "b", "c", "level", "place"])
            for i, text in enumerate(self.texts):
                labels = [CUES[self.label[i]], *self.sets[i].astype(int), self.level[i]]
                table.writerow([text, *labels, PLACES[self.topic[i]]])

    def lift(self, present):
        """For each row and column: observed over expected rows of its topic that have it."""
        members = np.eye(3)[self.topic]
        expected = np.outer(members.sum(0), present.mean(0))
        return ((members.T @ present + PRIOR_ROWS) / (expected + PRIOR_ROWS))[self.topic]

    def weights(self, present):
        return 1 / np.where(present, self.lift(present), self.lift(1 - present))


def train(run, corpus, task, method, *options):
    model = corpus.path.parent / f"{task}-{method}"
    data = ["--text", "text", "--label", COLUMNS[task], "--label-type", task, "--topic", "place"]
    fix = ["--debias", method, "--validation-share", 0, "--threads", 1]
    run("train", corpus.path, "-o", model, *data, *fix, *options)
    return model


def scores(run, model, texts):
    lines = run("predict", model, "--threads", 1, input="\n".join(texts)).stdout.splitlines()
    return np.array([list(json.loads(line)["scores"].values()) for line in lines])


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """With six words, the linear classifier comes near the unpenalised optimum.

    With no fix it stays 0.01 away for single labels, 0.06 for sets and 1.8 for ratings.
    """
    corpus = Corpus(tmp_path_factory.mktemp("bare"), 900, 0)
    corpus.x = TfidfVectorizer().fit_transform(corpus.texts).toarray()
    return corpus


def linear_scores(run, corpus, task, method):
    options = ["--classifier", "linear", "--epochs", 600, "--batch-size", 900]
    return scores(run, train(run, corpus, task, method, *options), corpus.texts)


def logistic(x, y, weights):
    return LogisticRegression(C=1e4, tol=1e-7).fit(x, y, weights).predict_proba(x)


def test_reweighting_equals_scikit_learns_sample_weights(run, bare):
    own_weights = (bare.weights(bare.one_hot) * bare.one_hot).sum(1)
    single = logistic(bare.x, bare.label, own_weights)
    assert np.abs(single - logistic(bare.x, bare.label, None)).max() > 0.3
    assert_allclose(linear_scores(run, bare, "single", "reweight"), single, atol=0.035)

    weights = bare.weights(bare.sets)
    sets = np.stack([logistic(bare.x, bare.sets[:, i], weights[:, i])[:, 1] for i in range(3)], 1)
    assert np.abs(sets[:, 0] - logistic(bare.x, bare.sets[:, 0], None)[:, 1]).max() > 0.2
    assert_allclose(linear_scores(run, bare, "multi", "reweight"), sets, atol=0.06)

    weights = bare.weights(1.0 * (bare.level > bare.level.mean())[:, None])[:, 0]
    level = LinearRegression().fit(bare.x, bare.level, weights).predict(bare.x)
    assert_allclose(linear_scores(run, bare, "rating", "reweight")[:, 0], level, atol=0.3)


def best_logits(x, loss):
    x = np.column_stack([x, np.ones(len(x))])
    found = minimize(lambda w: loss(x @ w.reshape(-1, 3)), np.zeros(3 * x.shape[1]))
    return x @ found.x.reshape(-1, 3)


def test_the_product_of_experts_equals_a_regression_with_offsets(run, bare):
    expert = np.log(bare.lift(bare.one_hot))
    logits = best_logits(bare.x, lambda z: -(bare.one_hot * log_softmax(z + expert, 1)).mean())
    assert_allclose(linear_scores(run, bare, "single", "poe"), softmax(logits, 1), atol=0.01)

    odds = np.log(bare.lift(bare.sets) / bare.lift(1 - bare.sets))
    signs = 1 - 2 * bare.sets
    logits = best_logits(bare.x, lambda z: np.logaddexp(0, signs * (z + odds)).mean())
    assert_allclose(linear_scores(run, bare, "multi", "poe"), expit(logits), atol=0.01)

    means = np.array([bare.level[bare.topic == topic].mean() for topic in range(3)])
    rest = bare.level - means[bare.topic] + bare.level.mean()
    level = LinearRegression().fit(bare.x, rest).predict(bare.x)
    assert np.abs(level - LinearRegression().fit(bare.x, bare.level).predict(bare.x)).max() > 5
    assert_allclose(linear_scores(run, bare, "rating", "poe")[:, 0], level, atol=1.5)


FROZEN = ["--classifier", "frozen", "--encoder", TINY, "--precision", "fp32", "--no-cache"]


@pytest.fixture(scope="module")
def embedded(run, tmp_path_factory):
    corpus = Corpus(tmp_path_factory.mktemp("embedded"), 3000, 5)
    path = corpus.path.with_suffix(".npy")
    run("embed", corpus.path, "-o", path, "--text", "text", *FROZEN[2:], "--threads", 1)
    x = np.load(path).astype(float)
    corpus.x = x / np.sqrt((x**2).mean(1, keepdims=True))
    return corpus


def hidden_layer(model, x):
    weights = load_file(model / "model.safetensors")
    return x @ weights["head.hidden.0.weight"].T + weights["head.hidden.0.bias"]


def leace(x, concept):
    """Theorem 4.2 of Belrose et al. 2023, with the whitening spelt out."""
    centred = x - x.mean(0)
    values, vectors = np.linalg.eigh(centred.T @ centred)
    whiten = vectors / np.sqrt(values + 1e-7 * values.mean()) @ vectors.T  # with our ridge
    cross = whiten @ centred.T @ concept
    return x - centred @ (np.linalg.pinv(whiten) @ cross @ np.linalg.pinv(cross, 1e-6) @ whiten).T


@pytest.mark.parametrize("task", ["single", "multi"])
def test_the_saved_layer_holds_the_papers_eraser(run, embedded, task):
    """At a rate of nearly 0, both models keep the weights that they start from."""
    still = [*FROZEN, "--epochs", 1, "--learning-rate", 1e-9]
    plain, erasing = (train(run, embedded, task, name, *still) for name in ("baseline", "leace"))
    labels, topics = embedded.one_hot if task == "single" else embedded.sets, np.eye(3)
    topics = topics[embedded.topic]
    erased = leace(embedded.x, topics - LinearRegression().fit(labels, topics).predict(labels))
    assert np.abs(erased - embedded.x).max() > 0.1
    assert_allclose(hidden_layer(erasing, embedded.x), hidden_layer(plain, erased), atol=1e-3)


def test_a_retrained_last_layer_is_near_a_weighted_regression_on_its_inputs(run, embedded):
    """Ours learns from a fifth of the rows and keeps near the old layer, so it is not the same."""
    model = train(run, embedded, "single", "last-layer", *FROZEN)
    top = np.maximum(hidden_layer(model, embedded.x), 0)
    weights = (embedded.weights(embedded.one_hot) * embedded.one_hot).sum(1)
    ours = scores(run, model, embedded.texts)
    weighted, plain = (
        np.abs(
            ours - LogisticRegression(max_iter=500).fit(top, embedded.label, w).predict_proba(top)
        )
        for w in (weights, None)
    )
    assert weighted.mean() < 0.6 * plain.mean()
