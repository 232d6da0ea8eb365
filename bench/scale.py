"""Time and memory from 10,000 to 1,000,000 texts. Finished steps are kept, so a rerun resumes.

audit    the default audit at each size, from an empty cache of embeddings
topics   `topics` and `embed` at the largest size, on the embeddings that its audit cached
predict  peak memory over each number of lines
recall   of the approximate neighbours of the real corpora's embeddings, against NumPy's exact ones

The real corpora have under 100,000 texts, so the inputs are spliced from theirs: one text up to a
word, and another of the same label from that word on. The sizes are prefixes of one shuffled list.
"""

import argparse
import json
import os
import random
import re
import shlex
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import common

SIZES = (10_000, 100_000, 1_000_000)
WORDS = range(8, 13)
COMMON_WORDS = 150  # too frequent to mark a topic
REAL = ("goemotions", "tales", "emobank", "isear", "crowd-envent", "ssec")
QUERIES, NEIGHBOURS = 2000, 14
TINY_ENCODER = Path(__file__).resolve().parent.parent / "tests/data/tiny-encoder"

Figures = dict[str, Any]


def real_rows() -> list[common.Row]:
    """ISEAR's rows, and those of GoEmotions that have one of Ekman's emotions."""
    families = json.loads((common.corpora() / "goemotions/ekman_mapping.json").read_text())
    family_of = {member: name for name, members in families.items() for member in members}
    comments = [(text, family_of.get(label)) for text, label in common.goemotions()]
    return common.isear() + [(text, label) for text, label in comments if label]


def spliced_rows(count: int) -> list[common.Row]:
    rows = [(re.findall(r"[a-z]+", text.lower().replace("'", "")), y) for text, y in real_rows()]
    uses = Counter(word for words, _ in rows for word in words)
    frequent = {word for word, _ in uses.most_common(COMMON_WORDS)}
    places = defaultdict(list)
    for words, label in rows:
        for at, word in enumerate(words):
            if word not in frequent:
                places[word, label].append((words, at))
    joints = [
        (label, place, pool)
        for (_, label), pool in places.items()
        for place in pool
        if len(pool) > 1
    ]
    chance = random.Random(0)
    labels: dict[str, str] = {}
    while len(labels) < count:
        label, (first, end), pool = chance.choice(joints)
        second, start = chance.choice(pool)
        length = chance.choice(WORDS)
        head = first[max(0, end - chance.randrange(length)) : end]
        words = head + second[start : start + length - len(head)]
        if len(words) in WORDS:
            labels.setdefault(" ".join(words), label)
    return chance.sample(list(labels.items()), count)


def write_inputs(work: Path) -> Figures:
    rows = spliced_rows(max(SIZES))
    for size in SIZES:
        common.write_rows(work / f"{size}.tsv", islice(rows, size))
        (work / f"{size}.txt").write_text("".join(f"{text}\n" for text, _ in rows[:size]))
    words = {size: sum(len(text.split()) for text, _ in rows[:size]) / size for size in SIZES}
    return {f"words a text of {size}": round(mean, 2) for size, mean in words.items()}


def apart(function: Callable[[Path], Figures], work: Path) -> Figures:
    """A command's peak memory is at least ours, so what takes much runs in another process."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, work).result()


def cost(run: common.Run) -> Figures:
    return {
        "wall s": round(run.seconds, 1),
        "cpu s": round(run.cpu_seconds, 1),
        "peak MB": round(run.peak_mb),
    }


def own_cache(work: Path, size: int) -> dict[str, str]:
    """The embeddings go to a cache of this size's own; the models stay where they are."""
    models = os.environ.get("HF_HOME", str(common.CACHE.parent / "huggingface"))
    return {"XDG_CACHE_HOME": str(work / f"cache-{size}"), "HF_HOME": models}


def topic_figures(result: Any) -> Figures:
    return {
        "topics": len(result["topics"]),
        "outliers %": round(result["outlier_share"]),
        "recall %": result["neighbour_recall"],
    }


def audit(work: Path, size: int) -> Figures:
    out, env = work / f"audit-{size}", own_cache(work, size)
    for stale in (out, env["XDG_CACHE_HOME"]):
        shutil.rmtree(stale, ignore_errors=True)
    run = common.emotopic("audit", work / f"{size}.tsv", "-o", out, "--json", env=env)
    result = run.json()
    return {
        **cost(run),
        **topic_figures(result),
        "fits": result["plan"]["fits"],
        "tested rows": result["plan"]["tested_rows"],
        "report MB": round((out / "report.html").stat().st_size / 1e6, 1),
    }


def topics(work: Path, size: int) -> Figures:
    out, env = work / f"topics-{size}", own_cache(work, size)
    run = common.emotopic("topics", work / f"{size}.tsv", "-o", out, "--json", env=env)
    with (out / "assignments.csv").open() as lines:
        return {**cost(run), **topic_figures(run.json()), "rows": sum(1 for _ in lines) - 1}


def embed(work: Path, size: int) -> Figures:
    out, env = work / "embeddings.npy", own_cache(work, size)
    run = common.emotopic("embed", work / f"{size}.tsv", "-o", out, "--json", env=env)
    out.unlink()
    return {**cost(run), "rows": run.json()["rows"]}


def predict(work: Path, size: int) -> Figures:
    """The tests' tiny encoder takes the path that a real one does, in a small part of the time."""
    model = work / "model"
    if not model.exists():
        data = work / f"{min(SIZES)}.tsv"
        common.emotopic(
            "train", data, "-o", model, "--classifier", "frozen", "--encoder", TINY_ENCODER
        )
    command = shlex.join([str(common.BUILD / "emotopic"), "predict", str(model), "--quiet"])
    run = common.run("sh", "-c", f"{command} | wc -l", stdin=work / f"{size}.txt")
    return {**cost(run), "lines": int(run.output)}


def recall(work: Path) -> Figures:
    import numpy as np  # here, to keep the measuring process small

    parts = []
    for name in REAL:
        common.emotopic("embed", common.corpora() / name, "--corpus", name, "-o", work / "real.npy")
        parts.append(np.load(work / "real.npy"))
    points = np.unique(np.concatenate(parts).view(f"V{4 * parts[0].shape[1]}"))
    points = points.view(np.float32).reshape(len(points), -1)
    points.tofile(work / "real.raw")
    steps, found = common.BUILD / "bench/bench_topics", work / "near.raw"
    run = common.run(steps, "neighbours", work / "real.raw", points.shape[1], found, 0, 0, 0)
    ours = np.fromfile(found, np.int32).reshape(-1, NEIGHBOURS)
    hits = 0
    for queries in np.random.default_rng(0).choice(len(points), (20, QUERIES // 20), replace=False):
        cosines = points[queries] @ points.T
        cosines[range(len(queries)), queries] = -np.inf
        true = np.argpartition(-cosines, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
        hits += int((true[:, :, None] == ours[queries, None, :]).sum())
    share = hits / QUERIES / NEIGHBOURS
    return {"texts": len(points), "recall": round(share, 4), "cpu s": round(run.cpu_seconds, 1)}


def kept(work: Path, name: str, measure: Callable[[], Figures]) -> Figures:
    """Prints a step's figures, which are measured unless an earlier run left them."""
    path = work / f"{name}.json"
    if not path.exists():
        path.write_text(json.dumps(measure()))
    figures: Figures = json.loads(path.read_text())
    print(f"{name}: " + ", ".join(f"{key} {value}" for key, value in figures.items()), flush=True)
    return figures


def main() -> None:
    parts = ("audit", "topics", "predict", "recall")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sizes", nargs="+", type=int, choices=SIZES, default=SIZES)
    parser.add_argument("--work", type=Path, default=common.CACHE / "scale", help="takes 4 GB")
    options = parser.parse_args()
    work, sizes = options.work.resolve(), sorted(options.sizes)
    work.mkdir(parents=True, exist_ok=True)
    kept(work, "inputs", partial(apart, write_inputs, work))

    if "audit" in options.only:
        runs = [kept(work, f"audit-{size}", partial(audit, work, size)) for size in sizes]
        for size, before, after in zip(sizes[1:], runs, runs[1:], strict=False):
            growth = (f"{unit} {after[unit] / before[unit]:.1f}x" for unit in ("cpu s", "wall s"))
            print(f"the step to {size}:", ", ".join(growth))
    if "topics" in options.only:
        kept(work, f"topics-{sizes[-1]}", partial(topics, work, sizes[-1]))
        kept(work, f"embed-{sizes[-1]}", partial(embed, work, sizes[-1]))
    for size in sizes if "predict" in options.only else ():
        kept(work, f"predict-{size}", partial(predict, work, size))
    if "recall" in options.only:
        kept(work, "recall", partial(apart, recall, work))


if __name__ == "__main__":
    main()
