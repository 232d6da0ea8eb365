"""Writes the inputs of speed.py into a folder: python bench/speed_inputs.py FOLDER.

The texts are those of GoEmotions' dev and test files, under Ekman's labels, and of SSEC. No default
was chosen on them. Profile with another SEED, so that the timed draw stays untuned.
"""

import csv
import json
import random
import shutil
import sys
from pathlib import Path

import common
import inference_peer
import pandas
from common import CLASSIFIER, MINILM, ROBERTA, XLMR, Row, corpora, goemotions, write_rows
from huggingface_hub import hf_hub_download

REDDIT_SIZES = (1, 32, 48, 160, 500, 2500, 5000, 10000)
TWEET_SIZES = (500, 2500)
READ_ROWS = 1_000_000
SEED = 1


def shuffled(rows: list[Row]) -> list[Row]:
    """Distinct texts, since emotopic would spare itself the copies and the peers would not."""
    distinct = sorted({text.strip(): label for text, label in rows}.items())
    return random.Random(SEED).sample(distinct, len(distinct))


def reddit() -> list[Row]:
    groups = json.loads((corpora() / "goemotions/ekman_mapping.json").read_text())
    ekman = {name: group for group, names in groups.items() for name in names}
    rows = goemotions("dev") + goemotions("test")
    return shuffled([(text, ekman.get(labels.split(",")[0], "neutral")) for text, labels in rows])


def tweets() -> list[Row]:
    """Each with the first of its labels."""
    rows = []
    for part in "train", "test":
        with (corpora() / f"ssec/{part}-combined-0.5.csv").open(newline="") as file:
            for *cells, text in csv.reader(file, delimiter="\t"):
                rows += [(text, label.lower()) for label in cells if label != "---"][:1]
    return shuffled(rows)


def write_tables(folder: Path, rows: list[Row]) -> None:
    """For reading: each text is two of the corpus's, so that nearly all differ."""
    chance = random.Random(SEED)
    pairs = zip(chance.choices(rows, k=READ_ROWS), chance.choices(rows, k=READ_ROWS), strict=True)
    frame = pandas.DataFrame(
        [(f"{first} {second}", label) for (first, label), (second, _) in pairs],
        columns=["text", "label"],
    )
    for size, part in ("small", frame[:500]), ("large", frame):
        part.to_csv(folder / f"{size}.csv", index=False)
        part.to_json(folder / f"{size}.jsonl", orient="records", lines=True, force_ascii=False)
        part[: READ_ROWS // 20].to_excel(
            folder / f"{size}.xlsx",
            index=False,
            engine="xlsxwriter",
            engine_kwargs={"options": {"strings_to_formulas": False, "strings_to_urls": False}},
        )


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows, sizes in ("reddit", reddit(), REDDIT_SIZES), ("tweets", tweets(), TWEET_SIZES):
        for size in sizes:
            write_rows(folder / f"{name}-{size}.tsv", rows[:size])
    write_tables(folder, reddit())
    for model in MINILM, ROBERTA, XLMR:
        common.tokenizer_file(model).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(hf_hub_download(model, "tokenizer.json"), common.tokenizer_file(model))
    # A classifier's speed does not depend on what it has learnt.
    if not (CLASSIFIER / "model.safetensors").exists():
        options = ("--epochs", 1, "--validation-share", 0)
        common.emotopic("train", folder / "reddit-48.tsv", "-o", CLASSIFIER, *options)
    for task in inference_peer.MODELS:
        if not inference_peer.onnx_file(task, "int8").exists():
            inference_peer.export(task)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
