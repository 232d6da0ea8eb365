"""Measures the fixes: on planted bias, where there is no bias, and on real corpora.

    python bench/fixes.py FOLDER [planted] [unbiased] [real] [--seeds N] [--first-seed N]
        [--methods NAME,...] [--classifier finetune --encoder DIR] [--folds N] [--threads N]

Each audit is kept in FOLDER, so a rerun resumes; take another folder for other options. It prints
Markdown tables, and exits with 1 if a target is missed.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from common import corpora, emotopic
from planting import INVISIBLE, LIGHT, corpus, plant, write_planted

ROWS = 5000
# By dose: how far the fix may stay below the balanced score of a model trained without the plant.
ALLOWED_LOSS = {0.15: 2, 0.5: 4}
LEAST_REMOVED = 0.8
UNBIASED = {"words unrelated to the label": (0, LIGHT), "topic not in the text": (0.5, INVISIBLE)}
STRONGER = 1.25
PASSED_ON = ("classifier", "encoder", "topic_encoder", "folds", "epochs", "threads")

Result = dict[str, Any]


@dataclass
class Audits:
    folder: Path
    seeds: range
    methods: str | None
    options: list[object]

    def run(self, name: str, data: Path, seed: int, *options: object) -> Result:
        output = self.folder / f"{name}-{seed}"
        if not (output / "result.json").exists():
            common = ["--held-out", 0, "--seed", seed, *self.options]
            emotopic("audit", data, "-o", output, *common, *options)
        result: Result = json.loads((output / "result.json").read_text(encoding="utf-8"))
        return result

    def planted(self, dose: float, form: str, seed: int) -> Result:
        name = f"{'planted' if form == LIGHT else 'invisible'}-{100 * dose:.0f}"
        rows = plant(corpus("isear"), ROWS, dose, seed, form)
        data = write_planted(self.folder / f"{name}-{seed}.csv", rows)
        options = ["--text", "text", "--label", "label", "--topic", "topic"]
        if form == INVISIBLE and (dose, form) not in UNBIASED.values():
            options += ["--methods", "baseline"]
        elif self.methods:
            options += ["--methods", self.methods]
        return self.run(name, data, seed, *options)

    def real(self, name: str, seed: int) -> Result:
        """Every method's part, and that of a stronger product of experts."""
        data, known = corpora() / name, ["--corpus", name]
        result = self.run(name, data, seed, *known, "--methods", self.methods or "all")
        options = [*known, "--methods", "poe", "--strength", STRONGER]
        stronger = self.run(f"{name}-stronger", data, seed, *options)
        result["methods"][f"poe --strength {STRONGER}"] = stronger["methods"]["poe"]
        return result


def table(title: str, headings: str, rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {headings} |\n|{' --- |' * (headings.count('|') + 1)}")
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def reliance(part: Result) -> float:
    return float(part["reliance"]["value"] or 0)


def tally(names: Iterable[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in Counter(names).most_common())


def compare_methods(title: str, results: list[Result]) -> None:
    def row(name: str) -> list[object]:
        parts = [result["methods"][name] for result in results]
        scores = [fmean(p[key] for p in parts) for key in ("plain", "balanced", "against_topic")]
        probe = fmean(part["probe"]["accuracy"] for part in parts)
        return [f"`{name}`", *scores, fmean(map(reliance, parts)), probe]

    headings = "method | plain | balanced | against topic | reliance | probe"
    table(title, headings, map(row, results[0]["methods"]))
    from_labels = fmean(result["methods"]["baseline"]["probe"]["from_labels"] for result in results)
    print(f"\nThe label alone gives {from_labels:.1f}% of the topics.")
    print(f"Recommended: {tally(result['recommended'] for result in results)}.")


def planted(audits: Audits) -> bool:
    rows: list[list[object]] = []
    for dose, allowed in ALLOWED_LOSS.items():
        results = [audits.planted(dose, LIGHT, seed) for seed in audits.seeds]
        compare_methods(f"Planted, dose {dose:.0%}", results)
        for seed, result in zip(audits.seeds, results, strict=True):
            clean = audits.planted(dose, INVISIBLE, seed)["methods"]["baseline"]["balanced"]
            before, after = (result["methods"][n] for n in ("baseline", result["recommended"]))
            removed = 1 - abs(reliance(after)) / reliance(before) if reliance(before) else 0
            met = removed >= LEAST_REMOVED and clean - after["balanced"] <= allowed
            measured = [100.0 * removed, after["balanced"], clean]
            rows.append([f"{dose:.0%}", seed, result["recommended"], *measured, met])
    headings = "dose | seed | recommended | reliance removed, % | balanced | unplanted | met"
    table("The recommended fix", headings, rows)
    return all(row[-1] for row in rows)


def unbiased(audits: Audits) -> bool:
    chosen = {
        case: [audits.planted(dose, form, seed)["recommended"] for seed in audits.seeds]
        for case, (dose, form) in UNBIASED.items()
    }
    table("No bias", "case | recommended", ([case, tally(names)] for case, names in chosen.items()))
    return all(name == "baseline" for names in chosen.values() for name in names)


def halving_fix(methods: Result) -> str:
    """By validation rows alone: the best of the fixes that halve reliance, or else of all."""
    half = methods["baseline"]["validation_reliance"] / 2
    fixes = [name for name, part in methods.items() if name != "baseline" and not part["control"]]
    halving = [name for name in fixes if abs(methods[name]["validation_reliance"]) <= half]
    return max(halving or fixes, key=lambda name: methods[name]["validation_balanced"])


def real(audits: Audits) -> bool:
    rows: list[list[object]] = []
    for name in ("isear", "crowd-envent"):
        results = [audits.real(name, seed) for seed in audits.seeds]
        compare_methods(name, results)
        for seed, result in zip(audits.seeds, results, strict=True):
            methods = result["methods"]
            fix = halving_fix(methods)
            before, after = methods["baseline"], methods[fix]
            left = abs(reliance(after)) / reliance(before)
            gain = after["balanced"] - before["balanced"]
            rivals = [methods[n]["against_topic"] for n in ("mask", "grl") if n in methods]
            lead = after["against_topic"] - max(rivals) if rivals else "not run"
            rows.append([name, seed, fix, 100 * left, gain, lead, left <= 0.5 and gain >= 0])
    headings = "corpus | seed | fix | reliance left, % | balanced gain | "
    headings += "against topic, over mask and grl | met"
    table("The fix that validation rows choose to halve reliance", headings, rows)
    return all(row[-1] for row in rows)


PARTS = {"planted": planted, "unbiased": unbiased, "real": real}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=101, help="1 served for development")
    parser.add_argument("--methods", help="default: the audit's own; on real corpora, all")
    for name in PASSED_ON:
        parser.add_argument(f"--{name.replace('_', '-')}", help="passed on to the audit")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    options: list[object] = []
    for name in PASSED_ON:
        if value := getattr(arguments, name):
            options += [f"--{name.replace('_', '-')}", value]
    arguments.folder.mkdir(parents=True, exist_ok=True)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    audits = Audits(arguments.folder, seeds, arguments.methods, options)
    met = [PARTS[name](audits) for name in arguments.parts or PARTS]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
