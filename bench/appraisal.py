"""Fine-tunes RoBERTa-base on crowd-enVENT and enISEAR, and prints the scores beside published ones.

One multitask model gives both figures of a corpus. enISEAR's folds start from crowd-enVENT's model,
or with --plain from the encoder as published. Stop it at any time: the same command resumes.
Options that it does not know, such as --threads 1, go to the training.
"""

import argparse
import csv
import hashlib
import json
import re
from pathlib import Path

from common import BUILD, CACHE, ENISEAR, ROBERTA, corpora, emotopic, read_records, run

TEXT = "hidden_emo_text"
# Chosen by cross-validation on crowd-enVENT's training and validation files.
RECIPE = ["--classifier", "finetune", "--learning-rate", "3e-5", "--epochs", "4"]
RECIPE += ["--validation-share", "0"]


def report(what: str, ours: float, published: str, digits: int = 1) -> None:
    print(f"{what}: {ours:.{digits}f} ({published})", flush=True)


def with_interval(card: dict, published: str) -> str:
    interval = card["interval"]
    return f"95% interval {interval['low']:.1f} to {interval['high']:.1f}; {published}"


def enisear(work: Path, tasks: str, training: list[object]) -> None:
    table = corpora() / ENISEAR
    cards = run(
        *(BUILD / "emotopic", "crossval", table, "--json"),
        *("--corpus", "enisear", "--folds", table.with_name("cv_splits"), "--repeats", 1),
        *("--task", f"multitask,{tasks}", "-o", work / "enisear", *training),
    ).json()["tasks"]
    for name, card in cards.items():
        published = with_interval(card, "Hofmann et al.: 60, their oracle: 70")
        report(f"enISEAR, emotion micro-F1, {name}", card["micro_f1"], published)
    appraised = cards["multitask"]["appraisal"]
    report("enISEAR, appraisal micro-F1", appraised["micro_f1"], "Hofmann et al.: 75")


def write(path: Path, rows: list[dict[str, str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [n for n in rows[0] if n], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def crowd_envent(work: Path, training: list[object]) -> Path:
    folder = corpora() / "crowd-envent"
    judged = {row["text_id"] for row in read_records(folder / "enVent_val_Data.csv")}
    everything = read_records(folder / "enVent_gen_Data.csv", "cp1252")
    validated = [row for row in everything if row["text_id"] in judged]
    test = folder / "crowd-enVent-test.tsv"
    # A few of the texts that will be scored, enISEAR's among them, recur in the training files.
    scored = {words(row[TEXT]) for row in validated + read_records(test)}
    scored |= {words(row["Sentence"]) for row in read_records(corpora() / ENISEAR)}
    rows = [
        row
        for part in ("train", "val")
        for row in read_records(folder / f"crowd-enVent-{part}.tsv")
    ]
    unscored = write(work / "train.csv", [r for r in rows if words(r[TEXT]) not in scored])
    model, finished = work / "crowd-envent", work / "crowd-envent.json"
    layout = ("--corpus", "crowd-envent", "--json")
    if not finished.exists():
        trained = run(
            *(BUILD / "emotopic", "train", unscored),
            *(*layout, "--task", "multitask", "-o", model, *training),
        )
        finished.write_text(trained.output)
    print(f"crowd-enVENT: trained on {json.loads(finished.read_text())['train_rows']} rows")
    ratings = emotopic("evaluate", model, test, *layout).json()
    published = f"{ratings['rows']} rows; AppraisePLM: 1.29"
    report("crowd-enVENT, RMSE of 21 ratings", ratings["appraisal"]["rmse"], published, 3)
    emotions = emotopic("evaluate", model, write(work / "validated.csv", validated), *layout).json()
    published = f"{emotions['rows']} validated texts; human readers: 50.4"
    report("crowd-enVENT, emotion accuracy", emotions["accuracy"], published)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--plain", action="store_true")
    parser.add_argument("--tasks", default="joint", help="enISEAR's, beside multitask")
    parser.add_argument("--encoder", default=ROBERTA)
    parser.add_argument("--work", type=Path, default=CACHE, help="where the runs are kept")
    arguments, others = parser.parse_known_args()
    training = [*RECIPE, *others]
    digest = hashlib.sha256(repr([arguments.encoder, training]).encode()).hexdigest()[:8]
    work = arguments.work / f"appraisal-{digest}"
    work.mkdir(parents=True, exist_ok=True)
    start = arguments.encoder
    if not arguments.plain:
        start = crowd_envent(work, [*training, "--encoder", start])
    enisear(work, arguments.tasks, [*training, "--encoder", start])


if __name__ == "__main__":
    main()
