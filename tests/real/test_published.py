"""The published corpora against the tables of the paper (Hofmann et al. 2020) and the thesis."""

import csv
import os
import random
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sklearn.metrics import cohen_kappa_score

# fmt: off
PAPER_TABLE_2 = {  # A1/A2, A1/A3, A2/A3, their mean; A1, A2, A3 against the majority, their mean
    "Attention":      [28, 24, 41, 31, 50, 76, 66, 64],
    "Certainty":      [41, 23, 29, 31, 62, 77, 46, 62],
    "Effort":         [38, 33, 26, 32, 69, 67, 62, 66],
    "Pleasant":       [89, 88, 90, 89, 93, 96, 94, 94],
    "Responsibility": [68, 57, 63, 63, 80, 88, 76, 81],
    "Control":        [65, 56, 52, 58, 84, 81, 70, 78],
    "Circumstance":   [52, 32, 28, 37, 80, 69, 49, 66],
    "Average":        [59, 48, 52, 53, 77, 82, 70, 76],
}
PAPER_TABLE_3 = {  # counts, shares, total
    "Anger":   ([129, 119,  60,   0,   9,  1,  5], [40, 37, 19,  0,  3,  0,  2], 323),
    "Disgust": ([ 67, 134,  40,   2,  14, 11, 24], [23, 46, 14,  1,  5,  4,  8], 292),
    "Fear":    ([129,  13, 121,   4,  43, 18, 66], [33,  3, 31,  1, 11,  5, 17], 394),
    "Guilt":   ([ 55, 132,  36,   0, 133, 88, 11], [12, 29,  8,  0, 29, 19,  2], 455),
    "Joy":     ([139, 140,   4, 141,  65, 41, 25], [25, 25,  1, 25, 12,  7,  5], 555),
    "Sadness": ([122, 112,  88,   1,   7,  2, 97], [28, 26, 21,  0,  2,  0, 23], 429),
    "Shame":   ([ 32, 111,  51,   1, 106, 67, 12], [ 8, 29, 13,  0, 28, 18,  3], 380),
}
EMOTIONS = [
    "anger", "disgust", "fear", "joy", "sadness", "shame", "surprise", "no emotion", "other",
]
THESIS_TABLE_5 = {  # rows, then the counts; SSEC and Tales as their files have them
    "crowd-envent": [ 6600,  550,  550,  550,  550,  550,  550, 550,  550, 2200],
    "isear":        [ 7666, 1096, 1096, 1095, 1094, 1096, 2189,   0,    0,    0],
    "ssec":         [ 4868, 1388,  440,  274,  815,  414,    0, 177, 1550, 1077],
    "tales":        [11117,  311,   44,  261,  607,  350,    0, 149, 9395,    0],
}
APPRAISALS = [
    "attention", "pleasantness", "suddenness", "self control", "chance control",
    "self responsibility", "other responsibility", "predict consequences", "goal support",
    "effort", "other",
]
THESIS_TABLE_6 = {
    "crowd-envent": [6600, 4125, 2261, 3128, 2142, 1514, 2597, 3396, 2841, 2281, 3210, 6527],
    "enisear":      [1001,  673,  149,    0,  228,  240,  377,    0,  761,    0,  400,    0],
}
# fmt: on


def hundredths(values):
    return [round(100 * value) for value in values]


@pytest.fixture(scope="module")
def inspect(emotopic, corpora):
    return lambda name, *flags: emotopic("inspect", corpora / name, "--corpus", name, *flags)


def test_paper_table_2(emotopic, corpora):
    result = emotopic("agreement", *sorted(corpora.glob("enisear/*_a?.tsv")))["appraisals"]
    rows = result["each"] | {"Average": result["overall"]}
    found = {
        name: hundredths([*row["pairs"].values(), *row["majority"].values()])
        for name, row in rows.items()
    }
    # The paper's .32 is the mean of its three rounded kappas; that of the kappas is .327.
    assert round(sum(found["Effort"][:3]) / 3) == PAPER_TABLE_2["Effort"][3]
    assert found == PAPER_TABLE_2 | {"Effort": [38, 33, 26, 33, 69, 67, 62, 66]}


@pytest.mark.parametrize(("kind", "weights"), [("single", None), ("rating", "quadratic")])
def test_kappa_equals_scikit_learns(emotopic, tmp_path, kind, weights):
    chance = random.Random(1)
    first = [chance.randint(1, 5) for _ in range(300)]
    second = [chance.choice([value, chance.randint(2, 5)]) for value in first]
    for name, values in [("a.csv", first), ("b.csv", second)]:
        rows = [f"Text {row},{value}\n" for row, value in enumerate(values)]
        chance.shuffle(rows)
        (tmp_path / name).write_text("text,label\n" + "".join(rows))
    result = emotopic("agreement", "a.csv", "b.csv", "--label-type", kind, cwd=tmp_path)
    expected = cohen_kappa_score(first, second, weights=weights)
    assert result["labels"]["overall"]["pairs"]["A1/A2"] == pytest.approx(expected)


def test_paper_table_3(inspect):
    found = {
        name: (list(row["counts"].values()), hundredths(row["shares"].values()), row["total"])
        for name, row in inspect("enisear")["profiles"].items()
    }
    assert found == PAPER_TABLE_3


@pytest.mark.parametrize("name", ["enisear", "crowd-envent"])
def test_profiles_point_as_smith_and_ellsworths_do(inspect, name):
    compared = {row["dimension"]: row for row in inspect(name)["smith_ellsworth"].values()}
    assert len(compared) == 6
    assert all(row["r"] > 0.5 for row in compared.values())
    joy = {label.lower(): row for label, row in compared["Unpleasant"]["labels"].items()}["joy"]
    assert joy["theirs"] == 1.46


@pytest.mark.parametrize(
    ("name", "flags", "labels", "expected"),
    [(name, [], EMOTIONS, row) for name, row in THESIS_TABLE_5.items()]
    + [(name, ["--label=appraisals"], APPRAISALS, row) for name, row in THESIS_TABLE_6.items()],
)
def test_thesis_tables_5_and_6(inspect, name, flags, labels, expected):
    result = inspect(name, "--scheme", "unified", *flags)
    assert result["rows"] == expected[0]
    assert result["labels"] == {k: n for k, n in zip(labels, expected[1:], strict=True) if n}


def test_deisear_and_emobank(inspect):
    assert list(inspect("deisear")["labels"].values()) == [143] * 7
    emobank = inspect("emobank")
    assert (emobank["rows"], emobank["task"], [*emobank["appraisals"]]) == (
        10062,
        "rating",
        [*"VAD"],
    )


def test_goemotions_has_its_authors_names_and_groups(inspect, corpora):
    folder = corpora / "goemotions"
    names = (folder / "emotions.txt").read_text().split()
    counts = dict.fromkeys(names, 0)
    for path in folder.glob("*.tsv"):
        with path.open(newline="", encoding="utf-8") as file:
            for row in csv.reader(file, delimiter="\t"):
                for number in row[1].split(","):
                    counts[names[int(number)]] += 1
    assert inspect("goemotions")["labels"] == counts
    ekman = inspect("goemotions", "--scheme", folder / "ekman_mapping.json")["labels"]
    ekman["no emotion"] = ekman.pop("neutral")
    assert inspect("goemotions", "--scheme", "unified")["labels"] == ekman


@pytest.fixture
def get(run, tmp_path):
    """Runs `corpus get NAME` in a new folder, against a loopback server of another folder."""

    def call(name, served, status=0):
        handler = partial(SimpleHTTPRequestHandler, directory=served)
        with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            mirror = f"--mirror=http://127.0.0.1:{server.server_port}"
            env = os.environ | {"no_proxy": "127.0.0.1"}
            try:
                return run("corpus", "get", name, mirror, status=status, cwd=tmp_path, env=env)
            finally:
                server.shutdown()

    return call


@pytest.mark.parametrize(("name", "rows"), [("enisear", 1001), ("emobank", 10062)])
def test_a_download_can_be_read(get, emotopic, corpora, tmp_path, name, rows):
    assert "terms" in get(name, corpora / name).stdout
    assert emotopic("inspect", tmp_path / name, "--corpus", name)["rows"] == rows
    get(name, tmp_path / "nothing")  # what is there already is not asked for again


def test_only_the_published_bytes_are_kept(get, corpora, tmp_path):
    changed = (corpora / "emobank/emobank.csv").read_bytes().replace(b"train", b"TRAIN", 1)
    (tmp_path / "emobank.csv").write_bytes(changed)
    assert "checksum" in get("emobank", tmp_path, status=1).stderr
    assert "404" in get("emobank", tmp_path / "nothing", status=1).stderr
    assert not (tmp_path / "emobank/emobank.csv").exists()
    assert "no fixed address" in get("tales", tmp_path, status=2).stderr

    get("emobank", corpora / "emobank")
    (tmp_path / "emobank/emobank.csv").write_bytes(changed)
    assert "move it away" in get("emobank", corpora / "emobank", status=2).stderr
    assert (tmp_path / "emobank/emobank.csv").read_bytes() == changed
