"""Sets the default audit's findings beside those of an audit that fine-tunes the same encoder.

    python bench/fast_default.py [--encoder NAME] [--work DIR] [--folds N]

Both find the same topics. Stop it at any time: the same command resumes.
"""

import argparse
from pathlib import Path
from typing import Any

from common import CACHE, MINILM, corpora, emotopic

# A setting's corpus, its methods, and further options.
SETTINGS = {
    "ISEAR": ("isear", "baseline,grl", []),
    "enISEAR, emotions": ("enisear", "baseline", []),
    "enISEAR, appraisals": ("enisear", "baseline", ["--label", "appraisals"]),
    "crowd-enVENT, emotions": ("crowd-envent", "baseline", []),
}


def cells(method: dict[str, Any]) -> str:
    findings = (
        "{value:.1f} ({low:.1f} to {high:.1f}), {verdict}".format(**finding)
        if finding["value"] is not None
        else finding["verdict"]
        for finding in (method["excess_gap"], method["reliance"])
    )
    return " | ".join([f"{method['plain']:.1f}", *findings])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default=MINILM)
    parser.add_argument("--work", type=Path, default=CACHE / "fast-default")
    parser.add_argument("--folds", type=int, help="fine-tunes all folds, not only the first")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    print("| corpus | method | classifier | score | excess gap | reliance | seconds |")
    print("| --- " * 7 + "|")
    for number, (name, (corpus, methods, options)) in enumerate(SETTINGS.items()):
        for classifier in ("frozen", "finetune"):
            audit = emotopic(
                *("audit", corpora() / corpus, "--corpus", corpus, *options, "--methods", methods),
                *("--encoder", arguments.encoder, "--topic-encoder", arguments.encoder),
                *("--classifier", classifier, "-o", arguments.work / f"{number}-{classifier}"),
                *(("--folds", arguments.folds) if arguments.folds else ()),
                "--json",
            )
            for method, part in audit.json()["methods"].items():
                row = f"{name} | {method} | {classifier} | {cells(part)} | {audit.seconds:.0f}"
                print(f"| {row} |", flush=True)


if __name__ == "__main__":
    main()
