"""The peer for `topics`, `audit` and `transfer`: a notebook of BERTopic and PyTorch.

It embeds as inference_peer.py does, which is quicker than sentence-transformers, and embeds again
only the texts that masking changes. It searches for topics as often as we do, but its fits take
their topics and masked words from our result, so that both sides train the same ones. It computes
no intervals, probes or map, and writes no report.
"""

import itertools
import re
from functools import cache
from pathlib import Path

import inference_peer
import numpy as np
import torch
from bertopic import BERTopic
from common import THREADS
from hdbscan import HDBSCAN
from heads_peer import BF16, fit_heads
from speed_side import Job, Work
from umap import UMAP

FOLDS, SEEDS = 3, 3


@cache
def embedder():
    return inference_peer.runner("pytorch", "embed", "bf16" if BF16 else "fp32", THREADS)


def embed(texts):
    vectors = embedder()(texts)
    torch.set_num_threads(THREADS)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def compile_umap(job: Job) -> None:
    """Large inputs take another path through umap-learn, which Numba compiles at its first use."""
    if len(job.texts()) >= 4096:
        points = np.random.default_rng(0).random((100, 8), np.float32)
        UMAP(metric="cosine", force_approximation_algorithm=True, n_epochs=11).fit(points)


def clusterer(count):
    return HDBSCAN(max(10, count // 75), 5, core_dist_n_jobs=1)


def reducer():
    """Without a seed, umap-learn uses all threads."""
    return UMAP(15, 5, metric="cosine", min_dist=0)


def find_topics(texts, vectors):
    model = BERTopic(umap_model=reducer(), hdbscan_model=clusterer(len(texts)))
    return np.array(model.fit_transform(texts, vectors)[0])


def topics(job: Job) -> Work:
    """BERTopic alone, though our command also lays out a map."""
    compile_umap(job)
    texts = job.texts()
    return lambda: find_topics(texts, embed(texts))


def features(texts, vectors, words):
    """The heads' inputs, with `words` masked."""
    pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})\b", re.IGNORECASE)
    changed = [i for i, text in enumerate(texts) if words and pattern.search(text)]
    vectors = vectors.copy()
    if changed:
        vectors[changed] = embed([pattern.sub("...", texts[i]) for i in changed])
    return torch.from_numpy(vectors * vectors.shape[1] ** 0.5).float()


def without_labels(vectors, labels):
    """LEACE (Belrose et al. 2023)."""
    centred = vectors - vectors.mean(0)
    across = centred.T @ np.eye(labels.max() + 1, dtype=np.float32)[labels]
    read = np.linalg.pinv(centred.T @ centred, hermitian=True) @ across
    return vectors - centred @ read @ np.linalg.pinv(across.T @ read, 1e-5) @ across.T


def gap(right, row_topics, held_out):
    """`right` is [topics held out, rows]."""
    members = row_topics == held_out[:, None]
    matrix = 100 * right @ members.T / members.sum(1)
    return (matrix.sum() - matrix.trace()) / (matrix.size - len(matrix)) - matrix.diagonal().mean()


def audit(job: Job) -> Work:
    compile_umap(job)
    texts, ours = job.texts(), job.result()
    labels = np.unique([label for _, label in job.rows()], return_inverse=True)[1]
    found = np.loadtxt(Path(job.ours, "map.csv"), delimiter=",", skiprows=1)[:, 3].astype(int)
    held_out = np.array(ours["plan"]["held_out"])

    def work():
        vectors, chance = embed(texts), np.random.default_rng(0)
        find_topics(texts, vectors)
        clusterer(len(texts)).fit(reducer().fit_transform(without_labels(vectors, labels)))
        control = found.copy()
        for label in range(labels.max() + 1):
            control[labels == label] = chance.permutation(found[labels == label])
        used = np.vstack([labels >= 0, found != held_out[:, None], control != held_out[:, None]])
        folds, scores = chance.permutation(len(texts)) % FOLDS, {}
        for method, facts in ours["methods"].items():
            x, right = features(texts, vectors, facts.get("masked_words", [])), np.zeros(used.shape)
            for test in folds == np.arange(FOLDS)[:, None]:
                parts = (
                    torch.from_numpy(each[..., ~test]) for each in (labels, found, np.float32(used))
                )
                answers = fit_heads(method, x[test], x[~test], *parts)
                right[:, test] = answers.numpy() == labels[test]
            real, shuffled = np.split(right[1:], 2)
            excess = gap(real, found, held_out) - gap(shuffled, control, held_out)
            scores[method] = {"plain": 100 * right[0].mean(), "excess_gap": excess}
        return {"scores": scores}

    return work


def transfer(job: Job) -> Work:
    compile_umap(job)
    corpora, ours = [job.rows(index) for index in range(len(job.data))], job.result()

    def work():
        texts = [[text for text, _ in rows] for rows in corpora]
        vectors = [embed(each) for each in texts]
        found = [find_topics(*each) for each in zip(texts, vectors, strict=True)]
        scores: dict[str, list[float]] = {method: [] for method in ours["methods"]}
        for pair, method in itertools.product(itertools.permutations(range(len(texts)), 2), scores):
            names = sorted(set.intersection(*({label for _, label in corpora[i]} for i in pair)))
            fixes = ours["corpora"][pair[0]]["fixes"]
            words, sides = fixes.get(method, {}).get("masked_words", []), []
            for i in pair:
                kept = [row for row, (_, label) in enumerate(corpora[i]) if label in names]
                x = features([texts[i][row] for row in kept], vectors[i][kept], words)
                y = torch.tensor([names.index(corpora[i][row][1]) for row in kept])
                sides.append((x, y, torch.from_numpy(found[i][kept])))
            used = torch.ones(SEEDS, len(sides[0][0]))
            answers = fit_heads(method, sides[1][0], *sides[0], used)
            scores[method].append(100 * float((answers == sides[1][1]).float().mean()))
        return {"scores": scores}

    return work
