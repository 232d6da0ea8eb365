"""Topic modelling against scikit-learn and NumPy, and on real corpora."""

import csv
import importlib
import json
import random
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import digamma
from sklearn import metrics
from sklearn.cluster import HDBSCAN
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.manifold import trustworthiness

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
    assert metrics.adjusted_rand_score(theirs, ours) >= least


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


@pytest.fixture(scope="module")
def thesis_lda(corpora, emotopic, embeddings, tmp_path_factory):
    """Both models' run on enISEAR, in embeddings that NumPy stored as float16 by columns."""
    folder = tmp_path_factory.mktemp("lda")
    np.save(folder / "own.npy", np.asfortranarray(embeddings, "float16"))
    flags = ["--topic-model", "lda", "--recipe", "thesis", "--topics", 8, "--gold", 2]
    flags += ["--embeddings", folder / "own.npy", "-o", folder / "out"]
    return emotopic("topics", corpora / ENISEAR, "--corpus", "enisear", *flags), folder / "out"


def test_cluster_scores_equal_scikit_learns(thesis_lda, enisear):
    result, folder = thesis_lda
    gold, found = [label for _, label in enisear], assignments(folder)[:, 1]
    (_, wrongly_joined), (wrongly_parted, joined) = metrics.pair_confusion_matrix(gold, found)
    expected = {
        "v_measure": metrics.v_measure_score(gold, found),
        "homogeneity": metrics.homogeneity_score(gold, found),
        "completeness": metrics.completeness_score(gold, found),
        "rand": metrics.rand_score(gold, found),
        "adjusted_rand": metrics.adjusted_rand_score(gold, found),
        "pairwise_f1": 2 * joined / (2 * joined + wrongly_joined + wrongly_parted),
    }
    assert {name: result["gold"][name] / 100 for name in expected} == pytest.approx(expected)
    assert any("dog" in topic["words"][:2] for topic in result["comparison"]["topics"])


def test_the_thesis_lda_is_scikit_learns(thesis_lda, enisear):
    """Given our weights it assigns texts as we do, and its own fit explains them no better."""
    _, folder = thesis_lda
    manifest = json.loads((folder / "topic-model.json").read_text(encoding="utf-8"))
    tensors = load_file(folder / "topic-model.safetensors")
    reader = TfidfVectorizer(
        vocabulary=manifest["vocabulary"], token_pattern=r"[^\W_]+(?:'(?!s\b)\w+)*"
    )
    repaired = (" ".join(text.replace("…", "...").split()) for text, _ in enisear)
    texts = [text.replace("\u2019", "'") for text in repaired]
    features = reader.fit_transform(sorted(set(texts)))
    assert tensors["idf"] == pytest.approx(reader.idf_, rel=1e-5)

    peer = LatentDirichletAllocation(8, random_state=0).fit(features)
    own_bound = peer.score(features)
    peer.components_ = tensors["weights"].T.astype(float)
    totals = peer.components_.sum(1, keepdims=True)
    peer.exp_dirichlet_component_ = np.exp(digamma(peer.components_) - digamma(totals))
    assert peer.score(features) == pytest.approx(own_bound, rel=0.01)
    theirs = np.array(manifest["ids"])[peer.transform(reader.transform(texts)).argmax(1)]
    ours = assignments(folder)[:, 1]
    assert (ours == theirs)[ours >= 0].mean() > 0.999
    assert (ours >= 0).mean() > 0.99


def test_german_topics_have_no_function_words(corpora, run, tmp_path):
    source = (corpora / "deisear", "--corpus", "deisear")
    result = json.loads(
        run("topics", *source, "--topic-model=lda", "-o", tmp_path, "--json").stdout
    )
    words = {word for topic in result["topics"] for word in topic["words"]}
    assert result["languages"] == ["German"]
    assert {"auto", "hund"} <= words
    assert not {"ich", "als", "weil", "und", "meine", "habe"} & words

    (tmp_path / "few.txt").write_text(
        "".join(f"Ich war {n} Tage nicht mit dem Hund im Wald\n" for n in range(12))
    )
    assert "multilingual" in run("topics", tmp_path / "few.txt", "-o", tmp_path / "few").stderr
