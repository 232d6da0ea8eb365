"""The tables of bench/calibration.py: how often each finding is `found`, and its coverage."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

Record = dict[str, Any]
FINDINGS = ("association", "excess_gap", "reliance")


def grouped(records: Iterable[Record], *names: str) -> dict[tuple[Any, ...], list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[tuple(record[name] for name in names)].append(record)
    return dict(sorted(groups.items()))


def measured(records: list[Record], name: str) -> list[Record]:
    return [record[name] for record in records if record[name]["value"] is not None]


def coverage(records: list[Record], name: str) -> list[bool]:
    """Whether each interval holds the mean of the runs with its case, corpus and size.

    A run pulls that mean toward itself, so its distance is widened by Bessel's correction.
    """
    covered = []
    for cell in grouped(records, "case", "corpus", "rows").values():
        findings = measured(cell, name)
        if len(findings) < 2:
            continue
        mean = statistics.fmean(finding["value"] for finding in findings)
        widening = math.sqrt(len(findings) / (len(findings) - 1))
        covered += [
            f["low"] <= f["value"] + widening * (mean - f["value"]) <= f["high"] for f in findings
        ]
    return covered


def describe(records: list[Record], name: str) -> list[object]:
    values = [finding["value"] for finding in measured(records, name)]
    verdicts = Counter(record[name]["verdict"] for record in records)
    covered = coverage(records, name)
    return [
        f"{statistics.fmean(values):.1f}" if values else "",
        f"{verdicts['found']}:{verdicts['negligible']}:{verdicts['invalid']}",
        f"{sum(covered)}/{len(covered)}" if covered else "",
    ]


def print_tables(records: list[Record]) -> None:
    print("For each finding: its mean, the runs found:negligible:invalid, and the coverage.")
    for names in (("case", "corpus", "rows"), ("case", "rows"), ("case", "corpus"), ("case",)):
        print(f"\n{' '.join(names):<32} runs", *(f"{name:>26}" for name in FINDINGS))
        for key, runs in grouped(records, *names).items():
            cells = ("{:>7}{:>10}{:>9}".format(*describe(runs, name)) for name in FINDINGS)
            print(f"{' '.join(map(str, key)):<32}{len(runs):>5}", *cells)
