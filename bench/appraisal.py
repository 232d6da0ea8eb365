"""Fine-tunes RoBERTa-base on enISEAR and crowd-enVENT, and prints the scores beside published ones.

One multitask model gives both figures of a corpus. Stop it at any time: the same command resumes.
Options that it does not know, such as --epochs 6 or --threads 1, go to the training.
"""

import argparse
import csv
import hashlib
import json
from pathlib import Path

from common import BUILD, CACHE, ROBERTA, corpora, emotopic, run

TEXT = "hidden_emo_text"


def report(what: str, ours: float, published: str, digits: int = 1) -> None:
    print(f"{what}: {ours:.{digits}f} ({published})", flush=True)


def with_interval(card: dict, published: str) -> str:
    interval = card["interval"]
    return f"95% interval {interval['low']:.1f} to {interval['high']:.1f}; {published}"


def enisear(work: Path, training: list[str]) -> None:
    folder = corpora() / "enisear"
    tasks = run(
        *(BUILD / "emotopic", "crossval", folder / "enISEAR_appraisal_majority.tsv", "--json"),
        *("--corpus", "enisear", "--folds", folder / "cv_splits", "--repeats", 1),
        *("--task", "multitask,joint", "-o", work / "enisear", *training),
    ).json()["tasks"]
    for name, card in tasks.items():
        published = with_interval(card, "Hofmann et al.: 60, their oracle: 70")
        report(f"enISEAR, emotion micro-F1, {name}", card["micro_f1"], published)
    appraised = tasks["multitask"]["appraisal"]
    report("enISEAR, appraisal micro-F1", appraised["micro_f1"], "Hofmann et al.: 75")


def read(path: Path, encoding: str = "utf-8") -> list[dict[str, str]]:
    with path.open(encoding=encoding, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def write(path: Path, rows: list[dict[str, str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [n for n in rows[0] if n], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def crowd_envent(work: Path, training: list[str]) -> None:
    folder = corpora() / "crowd-envent"
    judged = {row["text_id"] for row in read(folder / "enVent_val_Data.csv")}
    everything = read(folder / "enVent_gen_Data.csv", "cp1252")
    validated = [row for row in everything if row["text_id"] in judged]
    test = folder / "crowd-enVent-test.tsv"
    # The published split has none of the validated rows, but a few of their texts recur in it.
    scored = {row[TEXT].strip() for row in validated + read(test)}

    def unscored(part: str) -> Path:
        rows = read(folder / f"crowd-enVent-{part}.tsv")
        return write(work / f"{part}.csv", [r for r in rows if r[TEXT].strip() not in scored])

    model, finished = work / "crowd-envent", work / "crowd-envent.json"
    layout = ("--corpus", "crowd-envent", "--json")
    if not finished.exists():
        trained = run(
            *(BUILD / "emotopic", "train", unscored("train"), "--validation", unscored("val")),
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


def main() -> None:
    studies = {"crowd-envent": crowd_envent, "enisear": enisear}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", choices=studies)
    parser.add_argument("--encoder", default=ROBERTA)
    parser.add_argument("--work", type=Path, default=CACHE, help="where the runs are kept")
    arguments, others = parser.parse_known_args()
    training = ["--classifier", "finetune", "--encoder", arguments.encoder, *others]
    digest = hashlib.sha256(repr(training).encode()).hexdigest()[:8]
    work = arguments.work / f"appraisal-{digest}"
    work.mkdir(parents=True, exist_ok=True)
    for name, study in studies.items():
        if arguments.only in (None, name):
            study(work, training)


if __name__ == "__main__":
    main()
