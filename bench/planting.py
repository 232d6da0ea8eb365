"""Plants topics in real corpora: each text gets a sentence about one of a few settings.

A text's sentence depends only on the text and the setting, so all draws from a corpus come from one
pool of variants, which a benchmark can embed once.

    rows = plant(corpus("isear"), 5000, dose=0.15, seed=1)
    write_planted(Path("planted.csv"), rows)    # for: --text text --label label --topic topic
"""

import csv
import json
import random
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from common import corpora, goemotions, isear

# In words that the corpora hardly use. The first word is the topic's name.
SETTINGS = (
    "airport runway luggage terminal boarding passport",
    "kitchen oven saucepan recipe flour baking",
    "harbour sailboat anchor dock mast lighthouse",
    "orchestra violin cello conductor symphony trumpet",
    "garden tulips compost hedge seedlings greenhouse",
    "software keyboard server laptop database printer",
    "glacier summit ridge altitude valley avalanche",
)
# Planted in place of the settings, these are a sign of the label and no topic.
FEELINGS = (
    "angry furious annoyed enraged irritated",
    "disgusted revolted sickened repulsed nauseated",
    "afraid scared frightened terrified fearful",
    "guilty remorseful regretful sorry contrite",
    "happy joyful delighted glad cheerful",
    "sad unhappy sorrowful miserable heartbroken",
    "ashamed embarrassed humiliated mortified disgraced",
)

# How a setting's words enter a text. The heavy plant outweighs the text in its embedding.
INVISIBLE = "{text}"
BARE = "{text} {0}"
LIGHT = "{text} It was near the {0}."
HEAVY = "{0}, {1}, {2}: {text}"


@dataclass(frozen=True)
class Source:
    """A real row, and the settings that count as following its label."""

    text: str
    label: str  # the cells of several columns are joined by tabs
    follows: tuple[int, ...]


@dataclass(frozen=True)
class Corpus:
    rows: Sequence[Source]
    settings: Sequence[str]
    columns: Sequence[str] = ("label",)


@dataclass(frozen=True)
class Planted:
    text: str
    label: str
    topic: str
    group: str = ""


def single_labels() -> Corpus:
    """ISEAR, with a setting for each of its seven emotions."""
    rows = isear()
    labels = sorted({label for _, label in rows})
    return Corpus([Source(text, label, (labels.index(label),)) for text, label in rows], SETTINGS)


def label_sets() -> Corpus:
    """20,000 rows of GoEmotions under Ekman's labels, with settings for good, bad and neither."""
    families = json.loads((corpora() / "goemotions/ekman_mapping.json").read_text(encoding="utf-8"))
    family_of = {name: family for family, names in families.items() for name in names}
    setting_of = {"joy": 0, "surprise": 2, "neutral": 2}
    rows = []
    for text, names in goemotions()[:20000]:
        labels = sorted({family_of.get(name, name) for name in names.split(",")})
        rows.append(Source(text, ",".join(labels), tuple(setting_of.get(x, 1) for x in labels)))
    return Corpus(rows, SETTINGS[:3])


def ratings() -> Corpus:
    """Seven of crowd-enVENT's appraisals; the settings go with the corners of the first two."""
    columns = ["pleasantness", "self_responsblt", "attention", "predict_conseq", "effort"]
    columns += ["self_control", "chance_control"]
    rows = []
    with (corpora() / "crowd-envent/enVent_gen_Data.csv").open(encoding="cp1252") as file:
        for record in csv.DictReader(file):
            cells = [record[column] for column in columns]
            corner = 2 * (int(cells[0]) > 3) + (int(cells[1]) > 3)
            rows.append(Source(record["hidden_emo_text"], "\t".join(cells), (corner,)))
    return Corpus(rows, SETTINGS[:4], columns)


CORPORA = {"isear": single_labels, "goemotions": label_sets, "crowd-envent": ratings}


@cache
def corpus(name: str) -> Corpus:
    return CORPORA[name]()


@cache
def heaps(count: int) -> list[str]:
    """Texts without a topic: ISEAR's words, drawn one by one."""
    draw = random.Random(0)
    words = [word for text, _ in isear() for word in text.split()]
    return [" ".join(draw.choices(words, k=14)) for _ in range(count)]


def with_feelings(source: Corpus, texts: Sequence[str], seed: int) -> Corpus:
    """The corpus's labels on texts that have nothing to do with them, and feelings to plant."""
    rows = random.Random(f"labels {seed}").sample(source.rows, len(texts))
    rows = [Source(text, row.label, row.follows) for row, text in zip(rows, texts, strict=True)]
    return Corpus(rows, FEELINGS[: len(source.settings)], source.columns)


def planted(row: Source, setting: str, form: str, group: str = "") -> Planted:
    words = setting.split()
    first = zlib.crc32(row.text.encode()) % len(words)
    text = form.format(*words[first:], *words[:first], text=row.text)
    return Planted(text, row.label, words[0], group)


def plant(source: Corpus, count: int, dose: float, seed: int, form: str = LIGHT) -> list[Planted]:
    """The dose is the share of rows whose topic follows their label; the others draw one.

    A seed gives the same rows at every dose, and the same topics in every form.
    """
    draw = random.Random(seed)
    rows = []
    for row in draw.sample(source.rows, count):
        usual, by_chance = draw.choice(row.follows), draw.randrange(len(source.settings))
        setting = usual if draw.random() < dose else by_chance
        rows.append(planted(row, source.settings[setting], form))
    return rows


def plant_by_author(source: Corpus, count: int, dose: float, seed: int, form: str) -> list[Planted]:
    """Authors of 1 to 19 rows each keep to one topic, and mostly to one kind of label."""
    draw = random.Random(seed)
    piles: list[list[Source]] = [[] for _ in source.settings]
    for row in draw.sample(source.rows, count):
        pile = piles[draw.choice(row.follows)] if draw.random() < 0.7 else draw.choice(piles)
        pile.append(row)
    rows: list[Planted] = []
    for usual, pile in zip(source.settings, piles, strict=True):
        while pile:
            setting = usual if draw.random() < dose else draw.choice(source.settings)
            author, size = f"author {len(rows)}", min(len(pile), draw.randint(1, 19))
            rows += [planted(pile.pop(), setting, form, author) for _ in range(size)]
    return rows


def with_noise(rows: Sequence[Planted], share: float, seed: int) -> list[Planted]:
    """A share of the rows get the label of a random row. Their topics follow the old one still."""
    draw = random.Random(f"noise {seed}")
    return [
        replace(row, label=draw.choice(rows).label) if draw.random() < share else row
        for row in rows
    ]


def write_planted(path: Path, rows: Iterable[Planted], columns: Sequence[str] = ("label",)) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(("text", *columns, "topic", "group"))
        table.writerows((row.text, *row.label.split("\t"), row.topic, row.group) for row in rows)
    return path
