"""Runs the thesis's experiments with the frozen classifier, and prints docs/thesis.md's tables.

    python bench/thesis.py [FOLDER] [--threads N]

Each result is kept in FOLDER, and each finished fit too, so a second call goes on where the first
stopped.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from common import CACHE, THREADS, corpora, emotopic

# A setting's corpus, the thesis's number of topics (Table 15), and further options.
SETTINGS: dict[str, tuple[str, int, list[str]]] = {
    "isear": ("isear", 10, []),
    "ssec": ("ssec", 11, []),
    "tales": ("tales", 10, []),
    "crowd-envent": ("crowd-envent", 8, []),
    "crowd-envent-appraisals": ("crowd-envent", 8, ["--label", "appraisals"]),
    "enisear-appraisals": ("enisear", 13, ["--label", "appraisals"]),
}
NOT_IN_THESIS: dict[str, tuple[str, int, list[str]]] = {"enisear": ("enisear", 13, [])}
TRANSFERRED = ["isear", "crowd-envent", "ssec", "tales"]
LAMBDAS = "0.1,0.3,0.5,1,3"


class Runs:
    def __init__(self, folder: Path, threads: int) -> None:
        self.folder, self.threads = folder, threads
        folder.mkdir(parents=True, exist_ok=True)

    def result(self, name: str, *arguments: object) -> Any:
        path = self.folder / f"{name}.json"
        if not path.exists():
            run = emotopic(*arguments, "--scheme", "unified", "--threads", self.threads, "--json")
            unfinished = path.with_suffix(".part")
            unfinished.write_text(run.output, encoding="utf-8")
            unfinished.replace(path)
        return json.loads(path.read_text(encoding="utf-8"))

    def audit(self, name: str, setting: str, *options: object) -> Any:
        """All audits of one setting share a folder, and so the fits that they have in common."""
        corpus, topics, own = (SETTINGS | NOT_IN_THESIS)[setting]
        data = [corpora() / corpus, "--corpus", corpus, "--topics", topics, *own]
        return self.result(name, "audit", *data, *options, "-o", self.folder / setting)


def points(value: float) -> str:
    return f"{value:.1f}".replace("-0.0", "0.0")


def print_table(title: str, headings: list[str], rows: list[list[object]]) -> None:
    print(f"\n{title}\n")
    lines: list[Sequence[object]] = [headings, ["---"] * len(headings), *rows]
    for row in lines:
        cells = (points(cell) if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def interval(estimate: dict[str, Any]) -> str:
    if estimate["value"] is None:
        return "-"
    return "{value:.1f} ({low:.1f} to {high:.1f})".format(**estimate)


def by_method(audit: dict[str, Any], score: str) -> str:
    return " / ".join(points(part[score]) for part in audit["methods"].values())


def table_14(runs: Runs) -> None:
    for setting in SETTINGS:
        runs.audit(setting, setting, "--methods", "mask,grl")
    runs.audit("isear-recipe", "isear", "--recipe", "thesis", "--classifier", "frozen")
    files = [runs.folder / f"{name}.json" for name in [*SETTINGS, "isear-recipe"]]
    audits = emotopic("table", *files, "--json").json()["audits"]
    for title, names in [
        ("Table 14: no fix / masking / reversal", ["cross_topic", "in_topic"]),
        ("Its gaps", ["gap", "control_gap"]),
    ]:
        rows = [[audit["name"], *(by_method(audit, name) for name in names)] for audit in audits]
        print_table(title, ["setting", *names], rows)
    rows = [
        [
            *(audit[name] for name in ("name", "topics", "masked_words", "constant")),
            interval(audit["methods"]["baseline"]["excess_gap"]),
            audit["methods"]["baseline"]["excess_gap"]["verdict"],
        ]
        for audit in audits
    ]
    headings = ["setting", "topics", "masked words", "constant", "excess gap", "verdict"]
    print_table("Table 15, and the baseline's excess gap", headings, rows)


def scores(part: dict[str, Any]) -> list[object]:
    gaps = part["all_topics"]
    topics = [gaps["cross_topic"], gaps["in_topic"], gaps["gap"]]
    return [*topics, part["plain"], part["balanced"], interval(part["reliance"])]


SCORES = ["CrossTopic", "InTopic", "gap", "plain", "balanced", "reliance"]


def lambda_sweep(runs: Runs) -> None:
    options = ["--methods", "grl", "--controls", 0, "--lambda-sweep", LAMBDAS]
    methods = runs.audit("isear-lambdas", "isear", *options)["methods"]
    rows = [
        [f"{step['lambda']:g}", *scores(step), step["adversary_accuracy"], step["chosen"]]
        for step in methods["grl"]["lambda_sweep"]
    ]
    rows.insert(0, ["no adversary", *scores(methods["baseline"]), "", ""])
    rows.append(["each fit's choice", *scores(methods["grl"]), "", ""])
    print_table("The λ sweep on ISEAR", ["λ", *SCORES, "adversary", "chosen by"], rows)


def mask_sizes(runs: Runs) -> None:
    options = ["--methods", "mask", "--controls", 0, "--mask-words"]
    results = {k: runs.audit(f"isear-mask-{k}", "isear", *options, k) for k in (3, 5)}
    results[10] = runs.audit("isear", "isear")
    rows = [[0, 0, 0, *scores(results[10]["methods"]["baseline"])]]
    for k, result in results.items():
        mask = result["methods"]["mask"]
        rows.append([k, len(mask["masked_words"]), mask["masked_rows"], *scores(mask)])
    print_table("Mask sizes on ISEAR", ["K", "words", "rows changed", *SCORES], rows)


def transfer(runs: Runs) -> None:
    files = [f"{corpora() / name}:corpus={name}:topics={SETTINGS[name][1]}" for name in TRANSFERRED]
    options = ["--methods", "grl", "-o", runs.folder / "transfer"]
    result = runs.result("transfer", "transfer", *files, *options)
    rows = [
        [
            pair["train"],
            pair["test"],
            len(pair["labels"]),
            pair["constant_f1"],
            interval(pair["methods"]["baseline"]["micro_f1"]),
            pair["methods"]["grl"]["micro_f1"]["value"],
            interval(pair["methods"]["grl"]["gain"]),
        ]
        for pair in result["pairs"]
    ]
    headings = ["trained on", "tested on", "labels", "constant", "no fix", "reversal", "difference"]
    print_table("Transfer", headings, rows)
    print(f"\n{result['methods']['grl']['answer']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=CACHE / "thesis")
    parser.add_argument("--threads", type=int, default=THREADS)
    options = parser.parse_args()
    runs = Runs(options.folder, options.threads)
    for experiment in (table_14, lambda_sweep, mask_sizes, transfer):
        experiment(runs)


if __name__ == "__main__":
    main()
