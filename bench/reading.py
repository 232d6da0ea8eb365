"""Times `emotopic inspect` beside pandas and Polars on generated files of about 100 MB,
and on a workbook with a tenth of their rows.

Usage: python bench/reading.py [BUILD]

Ours is the whole process. A peer is timed after its import, on the same job: read the file, count
the labels and count the distinct texts. Each figure is the best of three runs.
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas
import polars

ROWS = 750_000


def write_files(folder):
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 8))) for _ in range(5000)]
    words += [word + "," for word in words[:150]]
    labels = ["anger", "disgust", "fear", "guilt", "joy", "sadness", "shame"]
    rows = [
        (" ".join(chance.choices(words, k=chance.randint(5, 38))), chance.choice(labels))
        for _ in range(ROWS)
    ]
    with (folder / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    with (folder / "rows.jsonl").open("w") as file:
        file.writelines(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows)
    frame = pandas.DataFrame(rows[: ROWS // 10], columns=["text", "label"])
    frame.to_excel(folder / "rows.xlsx", index=False, engine="xlsxwriter")


def with_pandas_workbook(engine, path):
    frame = pandas.read_excel(path, engine=engine)
    return frame["label"].value_counts(), frame["text"].nunique()


def with_pandas(path):
    frame = pandas.read_csv(path) if path.suffix == ".csv" else pandas.read_json(path, lines=True)
    return frame["label"].value_counts(), frame["text"].nunique()


def with_polars(path):
    frame = polars.read_csv(path) if path.suffix == ".csv" else polars.read_ndjson(path)
    return frame["label"].value_counts(), frame["text"].n_unique()


def peers_for(path):
    if path.suffix != ".xlsx":
        return [("pandas", with_pandas), ("Polars", with_polars)]
    engines = ["openpyxl", "calamine"]
    return [(f"pandas with {name}", partial(with_pandas_workbook, name)) for name in engines]


def best_seconds(job):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    command = Path(sys.argv[1] if len(sys.argv) > 1 else "build") / "emotopic"
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        for path in sorted(Path(folder).iterdir()):
            megabytes = path.stat().st_size / 1e6
            words = [str(command), "inspect", str(path)]
            ours = best_seconds(partial(subprocess.run, words, check=True, capture_output=True))
            print(f"{path.name}, {megabytes:.0f} MB: emotopic {megabytes / ours:.1f} MB/s")
            for name, peer in peers_for(path):
                theirs = best_seconds(partial(peer, path))
                print(f"  {name} {megabytes / theirs:.1f} MB/s; ratio {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
