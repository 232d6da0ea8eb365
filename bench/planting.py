"""Plants topics in real corpora: each text gets a sentence about one of a few settings.

A text's sentence depends only on the text and the setting, so all draws from a corpus come from one
pool of variants, which a benchmark can embed once.

    rows = plant(corpus("isear"), 5000, dose=0.15, seed=1)
    write_planted(Path("planted.csv"), rows)    # for: --text text --label label --topic topic
"""

import csv
import random
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from common import isear

# In words that the corpora hardly use. The first word is the topic's name.
SETTINGS = [
    setting.split()
    for setting in (
        "airport runway luggage terminal boarding passport",
        "kitchen oven saucepan recipe flour baking",
        "harbour sailboat anchor dock mast lighthouse",
        "orchestra violin cello conductor symphony trumpet",
        "garden tulips compost hedge seedlings greenhouse",
        "software keyboard server laptop database printer",
        "glacier summit ridge altitude valley avalanche",
    )
]

# How a setting's words enter a text. The heavy plant outweighs the text in its embedding.
INVISIBLE = "{text}"
LIGHT = "{text} It was near the {0}."
HEAVY = "{0}, {1}, {2}: {text}"


@dataclass(frozen=True)
class Source:
    """A real row, and the settings that count as following its label."""

    text: str
    label: str
    follows: tuple[int, ...]


@dataclass(frozen=True)
class Corpus:
    rows: Sequence[Source]
    settings: int


@dataclass(frozen=True)
class Planted:
    text: str
    label: str
    topic: str


@cache
def corpus(name: str) -> Corpus:
    assert name == "isear"
    rows = isear()
    labels = sorted({label for _, label in rows})
    return Corpus(
        [Source(text, label, (labels.index(label),)) for text, label in rows], len(labels)
    )


def variant(text: str, setting: int, form: str) -> str:
    words = SETTINGS[setting]
    first = zlib.crc32(text.encode()) % len(words)
    return form.format(*words[first:], *words[:first], text=text)


def plant(source: Corpus, count: int, dose: float, seed: int, form: str = LIGHT) -> list[Planted]:
    """The dose is the share of rows whose topic follows their label; the others draw one.

    A seed gives the same rows at every dose, and the same topics in every form.
    """
    draw = random.Random(seed)
    planted = []
    for row in draw.sample(source.rows, count):
        usual, by_chance = draw.choice(row.follows), draw.randrange(source.settings)
        setting = usual if draw.random() < dose else by_chance
        planted.append(Planted(variant(row.text, setting, form), row.label, SETTINGS[setting][0]))
    return planted


def write_planted(path: Path, rows: Iterable[Planted]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(("text", "label", "topic"))
        table.writerows((row.text, row.label, row.topic) for row in rows)
    return path
