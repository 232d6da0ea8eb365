"""Writes the splits that the quality comparison trains and tests on.

python bench/quality_data.py OUT

ISEAR is split 80/10/10 by distinct text with a fixed seed; GoEmotions keeps its published split.
"""

import random
import sys
from pathlib import Path

from common import goemotions, isear, write_rows

PARTS = {"train": "train", "validation": "dev", "test": "test"}

if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    rows = isear()
    texts = sorted({text for text, _ in rows})
    random.Random(0).shuffle(texts)
    part_of = {text: max(0, i % 10 - 7) for i, text in enumerate(texts)}
    for index, (part, published) in enumerate(PARTS.items()):
        write_rows(out / f"isear-{part}.tsv", (row for row in rows if part_of[row[0]] == index))
        write_rows(out / f"goemotions-{part}.tsv", goemotions(published))
