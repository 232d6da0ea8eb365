"""LDA beside scikit-learn's and tomotopy's, and beside the embedding topics on real groups.

All fit the same bags of words, and one piece of code scores them all. A time is that of the fit
alone, without reading texts. Figures are means over the seeds.
"""

import argparse
import csv
import json
import random
import tempfile
import time
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from common import BUILD, THREADS, compare, corpora, emotopic, goemotions, isear, run, write_rows
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

STEP, MOST_SWEEPS = 20, 1000  # of tomotopy, between two scores and in all


class Task:
    """A corpus as bags of words. A tenth of the texts is held out, each cut into two halves."""

    def __init__(self, texts: list[str], topics: int, folder: Path) -> None:
        texts = sorted(set(texts))
        random.Random(0).shuffle(texts)
        held, train = texts[: len(texts) // 10], texts[len(texts) // 10 :]
        self.reader = CountVectorizer(
            stop_words="english", min_df=2, max_df=0.9, token_pattern=r"\b[a-z]{2,}\b"
        )
        self.counts = self.reader.fit_transform(train)
        self.words = list(self.reader.get_feature_names_out())
        self.topics = topics
        self.bags = [bag for bag in map(self.bag, train) if bag]
        self.path = folder / "texts.json"
        self.path.write_text(json.dumps([" ".join(bag) for bag in self.bags]))
        bags = [bag for bag in map(self.bag, held) if len(bag) > 1]
        self.seen, self.unseen = (
            self.reader.transform(" ".join(bag[half::2]) for bag in bags).tocoo() for half in (0, 1)
        )

    def bag(self, text: str) -> list[str]:
        words = self.reader.build_analyzer()(text)
        return [word for word in words if word in self.reader.vocabulary_]

    def coherence(self, weights: Any) -> float:
        """The mean NPMI, times 100, of the pairs among each topic's ten top words."""
        scores = []
        for row in weights:
            present = (self.counts[:, np.argsort(-row)[:10]] > 0).astype(float)
            p = (present.T @ present).toarray() / present.shape[0]
            scores += [
                np.log(p[a, b] / p[a, a] / p[b, b]) / -np.log(p[a, b]) if p[a, b] else -1
                for a, b in combinations(range(10), 2)
            ]
        return 100 * float(np.mean(scores))

    def likelihood(self, weights: Any, prior: Any) -> float:
        """Document completion: the mean log probability of a word, given its text's other half."""
        words = (weights / weights.sum(1, keepdims=True)).T
        seen, unseen = self.seen, self.unseen
        mixtures = np.ones((seen.shape[0], self.topics))
        for _ in range(30):
            shares = mixtures[seen.row] * words[seen.col]
            mixtures = np.zeros_like(mixtures) + prior
            np.add.at(mixtures, seen.row, shares * (seen.data / shares.sum(1))[:, None])
        mixtures /= mixtures.sum(1, keepdims=True)
        chances = (mixtures[unseen.row] * words[unseen.col]).sum(1)
        return float(np.average(np.log(chances), weights=unseen.data))

    def ours(self, seed: int, kind: str = "counts") -> tuple[float, Any]:
        fit = run(BUILD / "bench/bench_lda", self.path, self.topics, seed, kind).json()
        return fit["seconds"], np.array([fit["weights"][word] for word in self.words]).T


def against_scikit_learn(task: Task, seeds: range) -> None:
    rows = []
    for seed in seeds:
        seconds, weights = task.ours(seed)
        peer = LatentDirichletAllocation(task.topics, random_state=seed, n_jobs=THREADS)
        start = time.perf_counter()
        peer.fit(task.counts)
        theirs = time.perf_counter() - start
        rows.append((seconds, theirs, task.coherence(weights), task.coherence(peer.components_)))
    seconds, theirs, coherence, their_coherence = np.mean(rows, 0)
    print(f"coherence: emotopic {coherence:.1f}, scikit-learn {their_coherence:.1f}")
    compare("LDA", "fits a second", 1 / seconds, "scikit-learn", 1 / theirs)


def tomotopy_run(task: Task, seed: int, workers: int, tuned: bool, goal: float) -> list[float]:
    """Seconds, sweeps and likelihood once it has reached the goal, or else at its best."""
    import tomotopy

    model = tomotopy.LDAModel(k=task.topics, seed=seed, **({"eta": 0.05} if tuned else {}))
    if tuned:
        model.optim_interval = 0
    for bag in task.bags:
        model.add_doc(bag)
    model.train(0)
    order = np.argsort([task.reader.vocabulary_[word] for word in model.used_vocabs])
    seconds, best = 0.0, [0, 0, -np.inf]
    while best[2] < goal and model.global_step < MOST_SWEEPS:
        start = time.perf_counter()
        model.train(STEP, workers=workers)
        seconds += time.perf_counter() - start
        weights = np.array([model.get_topic_word_dist(k) for k in range(task.topics)])[:, order]
        reached = task.likelihood(weights, model.alpha)
        if reached > best[2]:
            best = [seconds, model.global_step, reached]
    return best


def against_tomotopy(task: Task, seeds: range) -> None:
    fits = [task.ours(seed) for seed in seeds]
    ours = float(np.mean([seconds for seconds, _ in fits]))
    goal = float(np.mean([task.likelihood(weights, 0.1) for _, weights in fits]))
    print(f"emotopic: held-out log likelihood {goal:.3f} in {ours:.3f} s")
    for tuned in (False, True):
        for workers in sorted({1, THREADS}):
            runs = [tomotopy_run(task, seed, workers, tuned, goal) for seed in seeds]
            seconds, sweeps, reached = np.mean(runs, 0)
            met = sum(likelihood >= goal for *_, likelihood in runs)
            name = (
                f"tomotopy ({'our' if tuned else 'its'} priors, {workers} workers; {reached:.3f} "
                f"in {sweeps:.0f} sweeps; {met} of {len(runs)} seeds reach ours)"
            )
            compare("LDA", "fits a second", 1 / ours, name, 1 / seconds)


def tales() -> list[tuple[str, str]]:
    """Each sentence with its story."""
    return [
        (line.split("\t", 3)[3], path.stem)
        for path in sorted((corpora() / "tales").rglob("*.emmood"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.count("\t") >= 3
    ]


def gold_groups() -> dict[str, list[tuple[str, str]]]:
    stories = tales()
    longest = dict(Counter(name for _, name in stories).most_common(10))
    with (corpora() / "emobank/emobank.csv").open(encoding="utf-8", newline="") as file:
        emobank = [(row["text"], "") for row in csv.DictReader(file)]
    sources = {"isear": isear(), "tales": stories, "goemotions": goemotions(), "emobank": emobank}
    return {
        "Tales, the 10 longest stories": [row for row in stories if row[1] in longest],
        "1,000 texts each of ISEAR, Tales, GoEmotions and EmoBank": [
            (text, name)
            for name, rows in sources.items()
            for text, _ in random.Random(0).sample(rows, 1000)
        ],
        "Tales, all stories": stories,
    }


def against_gold(folder: Path, seeds: range) -> None:
    models = {
        "embeddings": [],
        "embeddings, outliers assigned": ["--assign-outliers"],
        "LDA": ["--topic-model", "lda"],
        "LDA as in the thesis": ["--topic-model", "lda", "--recipe", "thesis"],
    }
    fields = ["v_measure", "homogeneity", "rand", "adjusted_rand", "pairwise_f1"]
    for title, rows in gold_groups().items():
        path = write_rows(folder / "gold.tsv", rows)
        groups = len({group for _, group in rows})
        print(f"{title}: {len(rows)} rows, --topics {groups}; {', '.join(fields)}, coherence")
        for name, flags in models.items():
            command = ["topics", path, "--gold", "label", "--topics", groups, "-o", folder / "out"]
            results = [emotopic(*command, *flags, "--seed", s, "--json").json() for s in seeds]
            scores = np.mean([[*map(r["gold"].get, fields), r["coherence"]] for r in results], 0)
            print(f"  {name:30}", *(f"{score:6.1f}" for score in scores), flush=True)


def main() -> None:
    parts = ["scikit-learn", "tomotopy", "gold"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--corpus", choices=["isear", "tales", "goemotions"], default="isear")
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    seeds = range(1, arguments.seeds + 1)
    rows = {"isear": isear, "tales": tales, "goemotions": goemotions}[arguments.corpus]()
    with tempfile.TemporaryDirectory() as folder:
        task = Task([text for text, _ in rows], arguments.topics, Path(folder))
        if "scikit-learn" in arguments.only:
            against_scikit_learn(task, seeds)
        if "tomotopy" in arguments.only:
            against_tomotopy(task, seeds)
        if "gold" in arguments.only:
            against_gold(Path(folder), seeds)


if __name__ == "__main__":
    main()
