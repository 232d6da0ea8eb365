"""Compares ways to let predicted appraisals inform the emotion, on validation rows only.

The models are NumPy copies of the frozen classifier on emotopic's embeddings. enISEAR is scored on
a tenth of each training set of the paper's first rounds, crowd-enVENT on its validation file.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import CACHE, ENISEAR, corpora, emotopic, read_records

ROUNDS = 3
INNER_FOLDS = 3


def softmax(logits):
    raised = np.exp(logits - logits.max(1, keepdims=True))
    return raised / raised.sum(1, keepdims=True)


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def identity(logits):
    return logits


def train(x, targets, rng, decay=2.0, rate=6e-3):
    """One ReLU layer under AdamW. `targets` are (values, link) pairs; returns x -> scores."""
    y = np.hstack([values for values, _ in targets]).astype(np.float32)
    cuts = np.cumsum([values.shape[1] for values, _ in targets])[:-1]
    power = 0.5 if len(targets) > 1 else 1  # as `multitask` weighs its appraisals
    share = np.hstack(
        [np.full(v.shape[1], 1 if link is softmax else v.shape[1] ** -power) for v, link in targets]
    ).astype(np.float32)
    shapes = [(x.shape[1], 64), (64,), (64, y.shape[1]), (y.shape[1],)]
    weights = [
        rng.uniform(-1, 1, s).astype(np.float32) / s[0] ** 0.5 * (len(s) - 1) for s in shapes
    ]
    moments = [[np.zeros_like(w), np.zeros_like(w)] for w in weights]

    def scores(hidden):
        parts = np.split(hidden @ weights[2] + weights[3], cuts, axis=1)
        return np.hstack([link(part) for part, (_, link) in zip(parts, targets, strict=True)])

    steps = max(250, len(x) * 10 // 128)
    for step in range(1, steps + 1):
        rows = rng.integers(len(x), size=128)
        batch = x[rows]
        before = batch @ weights[0] + weights[1]
        keep = ((before > 0) & (rng.random(before.shape, np.float32) > 0.3)) / np.float32(0.7)
        hidden = before * keep
        miss = (scores(hidden) - y[rows]) * share / 128
        back = miss @ weights[2].T * keep
        gradients = [batch.T @ back, back.sum(0), hidden.T @ miss, miss.sum(0)]
        now = rate * min(step / (0.06 * steps), (steps - step) / (0.94 * steps))
        for w, g, (mean, square) in zip(weights, gradients, moments, strict=True):
            mean += 0.1 * (g - mean)
            square += 0.001 * (g * g - square)
            w *= 1 - now * decay * (w.ndim - 1)
            w -= now * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return lambda rows: scores(np.maximum(rows @ weights[0] + weights[1], 0))


def candidates(x, emotions, appraisals, link, new, outside, rng):
    """Each candidate's emotion scores for the rows `new`."""
    classes = emotions.shape[1]
    emotion, both = [(emotions, softmax)], [(emotions, softmax), (appraisals, link)]
    text = train(x, emotion, rng)(new)
    guessed = train(x, [(appraisals, link)], rng)(new)
    shared, shared_guess = np.split(train(x, both, rng)(new), [classes], axis=1)
    step = train(appraisals, emotion, rng, decay=0.1)

    unseen = np.zeros((len(x), classes + appraisals.shape[1]), np.float32)
    part = rng.permutation(len(x)) % INNER_FOLDS
    for fold in range(INNER_FOLDS):
        rest = [(values[part != fold], kind) for values, kind in both]
        unseen[part == fold] = train(x[part != fold], rest, rng)(x[part == fold])
    outputs = np.hstack([shared, shared_guess])
    # The gate learns which of the two was right where only one was.
    right = [
        p.argmax(1) == emotions.argmax(1) for p in (unseen[:, :classes], step(unseen[:, classes:]))
    ]
    told = right[0] != right[1]
    gate = train(unseen[told], [(right[0][told, None], sigmoid)], rng)(outputs)

    found = {
        "text only": text,
        "two text-only models": text + train(x, emotion, rng)(new),
        "multitask": shared,
        "pipeline, soft scores": step(guessed),
        "stacking": train(unseen, emotion, rng, decay=0.1)(outputs),
        "gate": gate * shared + (1 - gate) * step(shared_guess),
    }
    for weight in (0.25, 0.5, 1):
        found[f"product {weight}, one model"] = shared * step(shared_guess) ** weight
        found[f"product {weight}, two models"] = text * step(guessed) ** weight
    if link is sigmoid:
        found["pipeline"] = step((guessed > 0.5).astype(np.float32))
    if outside:
        wide = [np.hstack([rows, 2 * outside(rows)]) for rows in (x, new)]
        found["appraisals of crowd-enVENT as features"] = train(wide[0], emotion, rng)(wide[1])
    return found


def read(path: Path, label, first, last):
    rows = read_records(path)
    names = list(rows[0])
    names = names[names.index(first) : names.index(last) + 1]
    CACHE.mkdir(parents=True, exist_ok=True)
    emotopic("embed", path, "--corpus", path.parent.name, "-o", CACHE / "joint.npy")
    x = np.load(CACHE / "joint.npy")
    labels, classes = np.unique([row[label] for row in rows], return_inverse=True)
    appraisals = np.array([[row[name] for name in names] for row in rows], np.float32)
    return rows, x * x.shape[1] ** 0.5, np.eye(len(labels), dtype=np.float32)[classes], appraisals


def show(corpus, hits):
    print(f"{corpus}: validation accuracy, and the gain over text only with its standard error")
    for name, scores in hits.items():
        gain = 100 * (np.array(scores) - hits["text only"])
        error = gain.std(ddof=1) / len(gain) ** 0.5
        print(f"  {name:40} {100 * np.mean(scores):5.1f} {gain.mean():+5.1f} ({error:.1f})")
    sys.stdout.flush()


def tally(hits, found, emotions):
    for name, scores in found.items():
        hits[name].append(np.mean(scores.argmax(1) == emotions.argmax(1)))


def main():
    rng = np.random.default_rng(1)
    columns = ("emotion", "suddenness", "effort")
    _, x, emotions, ratings = read(corpora() / "crowd-envent/crowd-enVent-train.tsv", *columns)
    _, new, truth, _ = read(corpora() / "crowd-envent/crowd-enVent-val.tsv", *columns)
    ratings = (ratings - ratings.mean(0)) / ratings.std(0)
    outside = train(x, [(ratings, identity)], rng)
    hits: dict[str, list[float]] = defaultdict(list)
    for _ in range(5):
        tally(hits, candidates(x, emotions, ratings, identity, new, None, rng), truth)
    show("crowd-enVENT", hits)

    rows, x, emotions, appraisals = read(
        corpora() / ENISEAR,
        *("Prior_Emotion", "Attention", "Circumstance"),
    )
    hits.clear()
    for path in sorted(corpora().glob(f"enisear/cv_splits/round[1-{ROUNDS}]/*")):
        tested = set(path.read_text().split())
        others = rng.permutation([i for i, r in enumerate(rows) if r["Sentence_id"] not in tested])
        held, kept = np.split(others, [len(others) // 10])
        found = candidates(
            x[kept], emotions[kept], appraisals[kept], sigmoid, x[held], outside, rng
        )
        tally(hits, found, emotions[held])
    show("enISEAR", hits)


if __name__ == "__main__":
    main()
