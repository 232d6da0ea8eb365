"""Writes the splits that the quality comparison trains and tests on.

python bench/quality_data.py CORPORA OUT

ISEAR is split 80/10/10 by distinct text with a fixed seed; GoEmotions keeps its published split.
"""

import csv
import random
import sys
from pathlib import Path

PARTS = ("train", "validation", "test")


def write(path: Path, rows: list[tuple[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([("text", "label"), *rows])


def isear(corpora: Path, out: Path) -> None:
    header, *lines = (corpora / "isear/isear.csv").read_text(encoding="utf-8").splitlines()
    label = header.split("|").index("Field1")
    rows = []
    for fields in (line.split("|") for line in lines):
        text = "|".join(fields[40:-2]).replace("á", " ")
        rows.append((" ".join(text.split()), fields[label]))
    texts = sorted({text for text, _ in rows})
    random.Random(0).shuffle(texts)
    part_of = {text: max(0, i % 10 - 7) for i, text in enumerate(texts)}
    for index, part in enumerate(PARTS):
        write(out / f"isear-{part}.tsv", [row for row in rows if part_of[row[0]] == index])


def goemotions(corpora: Path, out: Path) -> None:
    folder = corpora / "goemotions"
    names = (folder / "emotions.txt").read_text(encoding="utf-8").split()
    for part, source in zip(PARTS, ("train", "dev", "test"), strict=True):
        with (folder / f"{source}.tsv").open(encoding="utf-8", newline="") as file:
            rows = [
                (text, ",".join(names[int(number)] for number in numbers.split(",")))
                for text, numbers, _ in csv.reader(file, delimiter="\t")
            ]
        write(out / f"goemotions-{part}.tsv", rows)


if __name__ == "__main__":
    corpora, out = map(Path, sys.argv[1:3])
    out.mkdir(parents=True, exist_ok=True)
    isear(corpora, out)
    goemotions(corpora, out)
