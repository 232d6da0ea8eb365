"""Plants topic bias in ISEAR's texts, audits each corpus, and checks the verdicts.

    python bench/planted.py [--seeds N] [--first-seed N] [--rows N] [CASE...]

It exits with 1 if any verdict is not the one that its case calls for.
"""

import argparse
import csv
import random
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import emotopic, isear

# One setting for each of ISEAR's seven labels, in words that its texts hardly use.
SETTINGS = [
    "airport runway luggage terminal boarding passport",
    "kitchen oven saucepan recipe flour baking",
    "harbour sailboat anchor dock mast lighthouse",
    "orchestra violin cello conductor symphony trumpet",
    "garden tulips compost hedge seedlings greenhouse",
    "software keyboard server laptop database printer",
    "glacier summit ridge altitude valley avalanche",
]
FEELINGS = {
    "anger": "angry furious annoyed enraged irritated",
    "disgust": "disgusted revolted sickened repulsed nauseated",
    "fear": "afraid scared frightened terrified fearful",
    "guilt": "guilty remorseful regretful sorry contrite",
    "joy": "happy joyful delighted glad cheerful",
    "sadness": "sad unhappy sorrowful miserable heartbroken",
    "shame": "ashamed embarrassed humiliated mortified disgraced",
}
LABELS = sorted(FEELINGS)

# How a setting's words enter a text. The heavy plant outweighs the text in its embedding.
INVISIBLE = "{text}"
LIGHT = "{text} It was near the {0}."
HEAVY = "{0}, {1}, {2}: {text}"


@dataclass(frozen=True)
class Case:
    dose: float  # the share of rows whose topic follows their label; the others draw one
    expected: tuple[bool | None, ...]  # found? association, excess gap, reliance; None for any
    plant: str = LIGHT
    given: bool = True
    scrambled: bool = False
    topic_model: str = "embedding"


CASES = {
    "A": Case(0, (False, False, False)),
    "A-heavy": Case(0, (False, False, False), HEAVY),
    "B": Case(0.5, (True, False, False), INVISIBLE),
    "C": Case(0, (False, False, False), INVISIBLE, given=False, scrambled=True),
    "D": Case(0.15, (None, None, True)),
    "E": Case(0.5, (True, True, True)),
    "E-discovered": Case(0.5, (True, None, True), HEAVY, given=False),
    "C-lda": Case(0, (False, False, False), INVISIBLE, False, scrambled=True, topic_model="lda"),
    "E-lda": Case(0.5, (True, None, True), HEAVY, given=False, topic_model="lda"),
}


def scramble(label: str, words: list[str], draw: random.Random) -> str:
    """ISEAR has topics of its own. Its words in a heap have none, and a feeling is the signal."""
    feeling = FEELINGS[label if draw.random() < 0.6 else draw.choice(LABELS)]
    text = [*draw.choices(words, k=14), draw.choice(feeling.split())]
    draw.shuffle(text)
    return " ".join(text)


def plant(case: Case, count: int, seed: int) -> Iterator[tuple[str, str, str]]:
    draw = random.Random(seed)
    rows = isear()
    words = [word for text, _ in rows for word in text.split()]
    for text, label in draw.sample(rows, count):
        topic = LABELS.index(label) if draw.random() < case.dose else draw.randrange(len(SETTINGS))
        setting = SETTINGS[topic].split()
        if case.scrambled:
            text = scramble(label, words, draw)
        yield case.plant.format(*draw.sample(setting, 3), text=text), label, setting[0]


def audit(case: Case, count: int, seed: int) -> list[dict[str, Any]]:
    """The association, the excess gap and the reliance."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "planted.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label", "topic"), *plant(case, count, seed)])
        options = ["--text", "text", "--label", "label", "--methods", "baseline", "--seed", seed]
        options += ["--topic", "topic"] if case.given else ["--topic-model", case.topic_model]
        result = emotopic("audit", path, "-o", Path(folder, "out"), "--json", *options).json()
    baseline = result["methods"]["baseline"]
    return [result["association"], baseline["excess_gap"], baseline["reliance"]]


def as_expected(case: Case, findings: list[dict[str, Any]]) -> bool:
    return all(
        finding["verdict"] != "invalid" and wanted in (None, finding["verdict"] == "found")
        for wanted, finding in zip(case.expected, findings, strict=True)
    )


def describe(finding: dict[str, Any]) -> str:
    if finding["value"] is None:
        return finding["verdict"]
    return f"{finding['value']:.1f} ± {finding['high'] - finding['value']:.1f} {finding['verdict']}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=5000)
    arguments = parser.parse_args()
    line = "{:<13}{:<5}{:<26}{:<26}{:<26}{}"
    print(line.format("case", "seed", "association", "excess gap", "reliance", ""))
    wrong = 0
    for name in arguments.cases or CASES:
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
            findings = audit(CASES[name], arguments.rows, seed)
            right = as_expected(CASES[name], findings)
            wrong += not right
            note = "" if right else "WRONG"
            print(line.format(name, seed, *map(describe, findings), note), flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
