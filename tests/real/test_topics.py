"""Topic modelling against scikit-learn and NumPy, and on real corpora."""

import csv
import importlib
import random
from pathlib import Path

import numpy as np
import pytest
from sklearn.cluster import HDBSCAN
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score

ENISEAR = "enisear/enISEAR_appraisal_majority.tsv"


@pytest.fixture(scope="module")
def steps(build):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).resolve().parents[2] / "bench")
        return importlib.import_module("topics_steps").Steps(build)


@pytest.fixture(scope="module")
def enisear(corpora):
    with (corpora / ENISEAR).open(encoding="utf-8", newline="") as file:
        return [(row[2], row[1]) for row in csv.reader(file, delimiter="\t")][1:]


@pytest.fixture(scope="module")
def embeddings(corpora, emotopic, tmp_path_factory):
    path = tmp_path_factory.mktemp("topics") / "enisear.npy"
    emotopic("embed", corpora / ENISEAR, "--corpus", "enisear", "-o", path)
    return np.load(path)


def assignments(folder):
    return np.loadtxt(folder / "assignments.csv", int, delimiter=",", skiprows=1)


@pytest.mark.parametrize("method", ["eom", "leaf"])
@pytest.mark.parametrize(
    ("min_size", "min_samples", "least"), [(5, 1, 1), (40, 1, 1), (300, 5, 0.99)]
)
def test_hdbscan_agrees_with_scikit_learn(steps, method, min_size, min_samples, least):
    """With one sample no two edges tie, and nothing is left to the order of the points."""
    generator = np.random.default_rng(0)
    centres = generator.normal(0, 4, (12, 5))
    blobs = [generator.normal(c, generator.uniform(0.4, 1.5), (400, 5)) for c in centres]
    points = np.concatenate([*blobs, generator.uniform(-10, 10, (400, 5))]).astype(np.float32)
    reference = HDBSCAN(min_size, min_samples, cluster_selection_method=method, copy=True)
    theirs = reference.fit_predict(points)
    assert theirs.max() >= 7
    ours = steps.hdbscan(points, min_size, min_samples, method)
    assert adjusted_rand_score(theirs, ours) >= least


# umap-learn 0.6.1 on the same embeddings: the mean of three seeds. bench/topics.py runs it live.
@pytest.mark.parametrize(("dimensions", "reference"), [(5, 0.8911), (2, 0.8532)])
def test_umap_is_as_trustworthy_as_umap_learn(steps, embeddings, dimensions, reference):
    layout = steps.umap(embeddings, dimensions, 0)
    assert trustworthiness(embeddings, layout, n_neighbors=15, metric="cosine") > reference - 0.01


def test_leace_follows_the_papers_formula(steps, embeddings, enisear):
    """Belrose et al. 2023, theorem 4.2: whiten, project the labels out, and undo the whitening."""
    labels = np.array([label for _, label in enisear])
    concepts = (labels[:, None] == np.unique(labels)).astype(float)
    # Dead columns, and the encoder's last LayerNorm, make the full covariance singular.
    points = embeddings[:, embeddings.std(0) > 1e-3][:, :-1].astype(float)
    centred = points - points.mean(0)
    values, vectors = np.linalg.eigh(centred.T @ centred)
    whiten = vectors / np.sqrt(values) @ vectors.T
    cross = whiten @ centred.T @ (concepts - concepts.mean(0))
    removed = np.linalg.inv(whiten) @ cross @ np.linalg.pinv(cross, 1e-8) @ whiten
    assert np.abs(centred @ removed.T).max() > 0.01
    assert np.abs(steps.leace(points, concepts) - (points - centred @ removed.T)).max() < 1e-5

    erased = steps.leace(embeddings, concepts)
    class_means = concepts.T @ erased / concepts.sum(0)[:, None]
    assert np.abs(class_means - embeddings.mean(0)).max() < 1e-6


def test_isear_has_death_exams_and_accidents(corpora, emotopic, tmp_path):
    result = emotopic("topics", corpora / "isear/isear.csv", "--corpus", "isear", "-o", tmp_path)
    topics = result["topics"]
    assert 8 <= len(topics) <= 20
    assert topics[0]["size"] < result["rows"] / 4
    assert result["outlier_share"] < 40
    subjects = [
        next(topic for topic in topics if word in topic["words"][:4])
        for word in ("death", "exam", "accident")
    ]
    assert len({topic["id"] for topic in subjects}) == 3
    assert not any(topic["emotion_words"] for topic in subjects)
    assert any(topic["emotion_words"] for topic in topics)
    counts = np.bincount(assignments(tmp_path)[:, 1] + 1)
    assert list(counts) == [result["outliers"], *(topic["size"] for topic in topics)]


def test_neither_row_order_nor_threads_matter(emotopic, enisear, tmp_path):
    found = []
    for threads in (1, 2):
        rows = random.Random(threads).sample(enisear, len(enisear))
        with (tmp_path / "data.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *rows])
        flags = ("--threads", threads, "--no-cache", "--topics", 12)
        result = emotopic("topics", tmp_path / "data.csv", "-o", tmp_path / "out", *flags)
        assert len(result["topics"]) == 12
        by_text = dict(zip(rows, assignments(tmp_path / "out")[:, 1], strict=True))
        found.append((result["topics"], by_text))
    assert found[0] == found[1]
