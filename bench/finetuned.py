"""Reruns the thesis with fine-tuned encoders, and sets the default audit's findings beside theirs.

    python bench/finetuned.py [FOLDER] [--only PATTERN ...] [--threads N]

A run is named SETTING.CLASSIFIER, as in `--only '*.frozen' 'isear.*'`. All runs of a setting have
the same topics. Each result is kept in FOLDER as it arrives, and each finished fit too, so a second
call goes on where the first stopped. The tables hold the runs that have ended.
"""

import argparse
import json
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from common import CACHE, MINILM, ROBERTA, THREADS
from thesis import Runs, interval, print_table

SETTINGS = ["isear", "enisear-appraisals", "enisear", "crowd-envent"]
FINDINGS = ["excess_gap", "reliance"]


def plan(minilm: str, roberta: str) -> dict[str, list[str]]:
    """Each run's options. Fine-tuned audits test all three folds, as the frozen one does."""
    tuned = ["--classifier", "finetune", "--folds", "3", "--encoder"]
    thesis = ["--recipe", "thesis", "--encoder", roberta]
    classifiers = {"frozen": [], "minilm": [*tuned, minilm], "roberta": [*tuned, roberta]}
    runs = {}
    for name, options in classifiers.items():
        for setting in SETTINGS:
            reversal = setting == "isear" and name != "roberta"
            methods = "baseline,grl" if reversal else "baseline"
            runs[f"{setting}.{name}"] = [*options, "--methods", methods]
    for setting in ("isear", "enisear-appraisals", "crowd-envent"):
        runs[f"{setting}.thesis"] = [*thesis, "--methods", "baseline"]
        runs[f"{setting}.frozen-splits"] = [
            *thesis[:2],
            "--classifier",
            "frozen",
            "--methods",
            "baseline",
        ]
        for fix in ("mask", "grl"):
            runs[f"{setting}.thesis-{fix}"] = [*thesis, "--methods", fix, "--controls", "0"]
    return runs


def print_thesis(results: dict[str, Any]) -> None:
    rows = []
    for name, result in results.items():
        for method, part in result["methods"].items() if ".thesis" in name else ():
            if method != "baseline" or name.endswith(".thesis"):
                gaps = part["all_topics"]
                topics = [gaps["cross_topic"], gaps["in_topic"], gaps["gap"]]
                fits = "{restarted} and {collapsed} of {fits}".format(**part)
                findings = [interval(part[finding]) for finding in ("gap", *FINDINGS)]
                scores = [part["control_gap"], part["balanced"], part["constant"]["in_topic"]]
                rows.append([name, method, *topics, *findings, *scores, fits])
    headings = ["run", "method", "CrossTopic", "InTopic", "gap", "without feelings", *FINDINGS]
    print_table(
        "The thesis",
        [*headings, "control", "balanced", "constant", "restarted and collapsed"],
        rows,
    )


def print_verdicts(results: dict[str, Any]) -> None:
    rows, agreed = [], []
    for name in sorted(name for name in results if ".thesis-" not in name):
        setting, classifier = name.split(".")
        frozen = results.get(f"{setting}.frozen")
        for method, part in results[name]["methods"].items():
            cells = [f"{interval(part[key])}, {part[key]['verdict']}" for key in FINDINGS]
            rows.append([setting, method, classifier, part["plain"], *cells])
            if frozen and not classifier.startswith("frozen"):
                fast = frozen["methods"][method]
                agreed += [part[key]["verdict"] == fast[key]["verdict"] for key in FINDINGS]
    print_table("The verdicts", ["setting", "method", "classifier", "score", *FINDINGS], rows)
    print(f"\n{sum(agreed)} of {len(agreed)} fine-tuned verdicts are the frozen classifier's.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=CACHE / "finetuned")
    parser.add_argument("--only", nargs="*", default=["*"], metavar="PATTERN")
    parser.add_argument("--threads", type=int, default=THREADS)
    parser.add_argument("--minilm", default=MINILM)
    parser.add_argument("--roberta", default=ROBERTA)
    options = parser.parse_args()
    runs, planned = Runs(options.folder, options.threads), plan(options.minilm, options.roberta)
    for pattern in options.only:
        for name in (name for name in planned if fnmatch(name, pattern)):
            runs.audit(name, name.split(".")[0], *planned[name])
    paths = {name: options.folder / f"{name}.json" for name in planned}
    results = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    print_thesis(results)
    print_verdicts(results)


if __name__ == "__main__":
    main()
