"""Topic modelling on ISEAR beside umap-learn, scikit-learn, fast-hdbscan and BERTopic.

umap       time and trustworthiness
hdbscan    time and agreement, on the same points
agreement  our topics against BERTopic's, and BERTopic's seeds against each other
"""

import argparse
import itertools
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import common
import numpy as np
from topics_steps import Steps

STEPS = Steps(common.BUILD)
SEEDS = (0, 1, 2)


def best_seconds(work: Callable[[], object]) -> float:
    """The quicker of two calls, after one that compiles the peer's code."""
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds[1:])


def our_seconds(work: Callable[[], object]) -> float:
    return min((work(), STEPS.seconds)[1] for _ in range(2))


def speedup(what: str, ours: float, peer_name: str, peer: float) -> None:
    print(f"{what}: emotopic {ours:.3g} s, {peer_name} {peer:.3g} s, {peer / ours:.1f}x as fast")


@cache
def distinct_isear(folder: Path) -> tuple[Path, list[str], np.ndarray]:
    """ISEAR's distinct texts as a file, as a list, and as embeddings."""
    rows = dict(common.isear())
    data = common.write_rows(folder / "distinct.tsv", rows.items())
    common.emotopic("embed", data, "--text", "text", "-o", folder / "distinct.npy")
    return data, list(rows), np.load(folder / "distinct.npy")


def bench_umap(folder: Path) -> None:
    from sklearn.manifold import trustworthiness
    from umap import UMAP

    _, _, embeddings = distinct_isear(folder)
    # Without a seed, umap-learn uses all threads.
    peers = {
        5: UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine"),
        2: UMAP(n_neighbors=15, n_components=2, min_dist=0.1, metric="cosine"),
    }
    peer_seconds = best_seconds(lambda: peers[5].fit(embeddings))
    ours = our_seconds(lambda: STEPS.umap(embeddings, 5, 0))
    speedup("UMAP to 5 dimensions, with neighbours", ours, "warm umap-learn", peer_seconds)
    peers[2].fit(embeddings)
    trust = partial(trustworthiness, embeddings, n_neighbors=15, metric="cosine")
    for dimensions, peer in peers.items():
        print(
            f"trustworthiness in {dimensions} dimensions: "
            f"emotopic {trust(STEPS.umap(embeddings, dimensions, 0)):.4f}, "
            f"umap-learn {trust(peer.embedding_):.4f}"
        )


def bench_hdbscan(folder: Path) -> None:
    import fast_hdbscan
    from sklearn.cluster import HDBSCAN
    from sklearn.metrics import adjusted_rand_score

    points = STEPS.umap(distinct_isear(folder)[2], 5, 0)
    ours = our_seconds(lambda: STEPS.hdbscan(points, 100, 5))
    for name, peer in (("scikit-learn", HDBSCAN), ("fast-hdbscan", fast_hdbscan.HDBSCAN)):
        model = peer(min_cluster_size=100, min_samples=5)
        speedup("HDBSCAN", ours, name, best_seconds(partial(model.fit, points)))
    # Edges of equal length make scikit-learn's own answer depend on the order of the points.
    for size, samples, method in (
        (100, 5, "eom"),
        (100, 5, "leaf"),
        (10, 1, "eom"),
        (10, 10, "eom"),
    ):
        model = HDBSCAN(size, samples, cluster_selection_method=method)
        theirs = model.fit_predict(points)
        agreement = adjusted_rand_score(theirs, STEPS.hdbscan(points, size, samples, method))
        own = adjusted_rand_score(theirs[::-1], model.fit_predict(points[::-1]))
        print(
            f"adjusted Rand with scikit-learn (size {size}, samples {samples}, {method}): "
            f"emotopic {agreement:.4f}, itself on the points reversed {own:.4f}"
        )


def bertopic_topics(folder: Path, clustering: dict[str, int], seed: int) -> list[int]:
    """BERTopic with its own UMAP settings, and with the HDBSCAN settings that we chose."""
    from bertopic import BERTopic
    from sklearn.cluster import HDBSCAN
    from umap import UMAP

    _, texts, embeddings = distinct_isear(folder)
    model = BERTopic(
        umap_model=UMAP(15, 5, min_dist=0.0, metric="cosine", random_state=seed),
        hdbscan_model=HDBSCAN(
            clustering["min_topic_size"],
            clustering["min_samples"],
            max_cluster_size=clustering["split_above"] or None,
            cluster_selection_method="eom" if clustering["split_above"] else "leaf",
        ),
    )
    return list(model.fit_transform(texts, embeddings)[0])


def bench_agreement(folder: Path) -> None:
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

    data = distinct_isear(folder)[0]
    ours, settings = [], []
    for seed in SEEDS:
        output = folder / f"seed{seed}"
        run = common.emotopic(
            "topics", data, "--text", "text", "-o", output, "--seed", seed, "--json"
        )
        settings.append(run.json()["clustering"])
        ours.append(np.loadtxt(output / "assignments.csv", int, delimiter=",", skiprows=1)[:, 1])
    print(f"BERTopic gets the settings of our first seed: {settings[0]}")
    theirs = [bertopic_topics(folder, settings[0], seed) for seed in SEEDS]
    for name, pairs in {
        "emotopic with BERTopic": list(itertools.product(ours, theirs)),
        "BERTopic with BERTopic": list(itertools.combinations(theirs, 2)),
        "emotopic with emotopic": list(itertools.combinations(ours, 2)),
    }.items():
        rand = [adjusted_rand_score(*pair) for pair in pairs]
        information = statistics.mean(adjusted_mutual_info_score(*pair) for pair in pairs)
        print(
            f"{name}: adjusted Rand {statistics.mean(rand):.2f} ({min(rand):.2f} to "
            f"{max(rand):.2f}), adjusted mutual information {information:.2f}"
        )


PARTS = {
    "umap": bench_umap,
    "hdbscan": bench_hdbscan,
    "agreement": bench_agreement,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    chosen = parser.parse_args().only
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for name, part in PARTS.items():
            if name in chosen:
                part(Path(folder))


if __name__ == "__main__":
    main()
