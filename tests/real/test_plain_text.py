"""Markup, formulas, TeX and escapes in the user's data stay text in every command's output."""

import contextlib
import csv
import hashlib
import json
import os
import pty
import random
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from playwright.sync_api import sync_playwright

TINY = Path(__file__).resolve().parents[1] / "data" / "tiny-encoder"
SCRIPT = "</script><script>hit=1</script>"
ESCAPES = "\x1b]0;title\x07\x1b[31m\x9b2J\u202e"
NAMES = [SCRIPT, "=cmd()", r"\input{x} ^^5c%$&#_~", "<span size='99999'>&amp;", ESCAPES + "red"]
FOREIGN = ["радость 喜び שמחה 😀", "[Ärger]* ą " + "w" * 300, "@@data@@ {rows} [holm1979simple]"]
ALL = " ".join(NAMES[1:] + NAMES[:1])
TEXT, LABEL, TOPIC, GROUP, FIRST, SECOND, ANSWER = (f"{ALL} {letter}" for letter in "abcdefg")
# No slash, and a byte that is not UTF-8.
FILE = "=cmd() <img src=x onerror=hit=1> \\input{x}" + ESCAPES + "\udcff"
DATA, OTHER, MODEL = FILE + ".csv", FILE + "2.csv", FILE + "model"
COLUMNS = ["--text", TEXT, "--label", LABEL]
LEARN = ["--encoder", TINY, "--epochs", 2, "--classifier", "frozen"]
APPRAISALS = ["--appraisal", "5,6"]
GIVEN = ["--predictions", ANSWER]
RUNS = {
    "audit": [DATA, *COLUMNS, *LEARN, "--topic", TOPIC, "--group", GROUP, "--methods", "mask"],
    "topics": [DATA, "--text", TEXT, "--topic", TOPIC, "--encoder", TINY],
    "crossval": [DATA, *COLUMNS, *LEARN, *APPRAISALS, "--task", "emotion,pipeline", "--folds", 2],
    "transfer": [DATA, OTHER, *COLUMNS, *LEARN, "--topic", TOPIC, "--methods", "mask"],
    "evaluate": [MODEL, DATA, *COLUMNS],
    "agreement": [DATA, OTHER, *COLUMNS],
    "table": [FILE + "audit"],
}
CALLS = [
    ["inspect", DATA, *COLUMNS, *APPRAISALS, "--topic", TOPIC],
    ["inspect", DATA, *COLUMNS, "--json"],
    ["embed", DATA, "--text", TEXT, "--encoder", TINY, "-o", FILE + ".npy"],
    ["train", DATA, *COLUMNS, *LEARN, *APPRAISALS, "--task", "pipeline", "-o", MODEL],
    ["predict", MODEL, DATA, "--text", TEXT],
    ["predict", MODEL, DATA, "--text", TEXT, "--explain"],
    ["audit", DATA, *COLUMNS, "--topic", TOPIC, "--encoder", TINY, *GIVEN, "-o", FILE + "given"],
    ["export", FILE + "given"],
    ["split", DATA, *COLUMNS, "--topic", TOPIC, "--output-format", "xlsx", "-o", FILE + "parts"],
    ["rebalance", DATA, *COLUMNS, "--topic", TOPIC, "-o", FILE + ".xlsx"],
    *([command, *options, "-o", FILE + command] for command, options in RUNS.items()),
    *(["export", FILE + command] for command in RUNS),
]
MISTAKES = [
    [ALL],
    ["corpus", "get", ALL],
    ["inspect", DATA],
    ["inspect", FILE],
    ["inspect", DATA, "--text", ALL],
    ["inspect", DATA, "--" + ALL],
    ["inspect", DATA, *COLUMNS, "--label-type", "rating"],
    ["audit", DATA, *COLUMNS, "--methods", ALL, "-o", FILE],
    ["export", FILE],
]


def write_data(path, seed):
    draw = random.Random(seed)
    names = NAMES + FOREIGN
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([TEXT, LABEL, TOPIC, GROUP, FIRST, SECOND, ANSWER])
        for row in range(160):
            topic, label = names[row % 8], names[draw.choice([row % 8, draw.randrange(8)])]
            word = ["dog", "car", "home", "sad"][row % 4]
            text = f"{NAMES[row % 5]} {word} {row + 80 * seed} {topic}"
            writer.writerow([text, label, topic, f"{ALL} {row}", row % 2, row // 2 % 2, topic])
        for label in NAMES:  # copies whose labels conflict, which the report quotes
            writer.writerow([f"{ALL} {seed}", label, SCRIPT, ALL, 0, 1, label])


def on_terminal(command, folder):
    """The exit status, and all that a terminal gets from both streams."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "XDG_CACHE_HOME": str(folder / "cache")}
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while block := os.read(ours, 1 << 16):
            shown += block
    os.close(ours)
    return process.wait(), shown.decode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("plain")


@pytest.fixture(scope="module", autouse=True)
def screens(build, folder):
    write_data(folder / DATA, 0)
    write_data(folder / OTHER, 1)
    shown = []
    for words in CALLS + MISTAKES:
        command = [build / "emotopic", *map(str, words), "--threads", "1"]
        status, screen = on_terminal(command, folder)
        assert status == (2 if words in MISTAKES else 0), screen
        shown.append(screen)
    return shown


def written(folder, pattern):
    paths = [path for path in folder.rglob(pattern) if path.name not in (DATA, OTHER)]
    assert paths
    return paths


def has_controls(text):
    return re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]", text)


def test_no_command_is_left_out(run):
    listed = re.findall(r"^  ([a-z]+) +[A-Z]", run("--help").stdout, re.MULTILINE)
    assert set(listed) == {words[0] for words in CALLS + MISTAKES} - {ALL}


def test_terminals(screens):
    for screen in screens:
        # The bar of progress returns to the start of its line, and clears it.
        assert not has_controls(screen.replace("\x1b[K", "").replace("\r", "")), screen
    assert all(name in screens[0] for name in NAMES[:4])


def test_pages(folder):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        # The escaping must hold by itself, without the page's security policy behind it.
        page = browser.new_page(bypass_csp=True)
        problems = []
        page.on("pageerror", lambda error: problems.append(error.stack))
        for path in written(folder, "*.html"):
            page.goto(Path(shutil.copy(path, folder / "page.htm")).as_uri())
            assert page.evaluate("window.hit") is None
            assert page.locator("img, span[size]").count() == 0
            assert page.locator("script:not([type='application/json'])").count() == 1
            text = page.locator("main").text_content()
            assert "=cmd()" in text
            assert not has_controls(text + page.title())
        assert problems == []


def test_spreadsheets(folder):
    cells = set()
    for path in written(folder, "*.csv"):
        with open(path, newline="", encoding="utf-8") as file:
            rows = list(csv.reader(file))
        assert len({len(row) for row in rows}) == 1, path
        own = {cell for row in rows for cell in row}
        assert not has_controls("".join(own)), path
        cells |= own
    assert {"'=cmd()", SCRIPT, NAMES[2]} <= cells
    formulas = [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert all(re.fullmatch(r"-[\d.]+", cell) for cell in formulas), formulas


def test_workbooks(folder):
    """Repaired data keeps its texts as they are, so only a workbook can mark them as text."""
    for path in written(folder, "*.xlsx"):
        cells = [cell for row in openpyxl.load_workbook(path).active.iter_rows() for cell in row]
        assert any(str(cell.value).startswith("=cmd()") for cell in cells)
        assert not any(cell.data_type == "f" for cell in cells)


def test_json_and_plain_files(folder):
    for path in written(folder, "*.json"):
        assert json.loads(path.read_bytes())
    for path in written(folder, "*audit/manifest.json"):
        digest = hashlib.sha256((folder / DATA).read_bytes()).hexdigest()
        assert json.loads(path.read_bytes())["data"][0]["sha256"] == digest
    for path in written(folder, "*.tex") + written(folder, "methods.txt"):
        assert not has_controls(path.read_text(encoding="utf-8")), path
    for path in written(folder, "*.bib"):
        assert "cmd" not in path.read_text(encoding="ascii")


def test_figures(folder):
    drawing = {"svg", "defs", "g", "symbol", "path", "use", "rect", "clipPath", "mask", "filter"}
    drawing |= {"feColorMatrix", "image"}  # coloured emoji
    for path in written(folder, "*.svg"):
        elements = list(ElementTree.parse(path).iter())
        assert {element.tag.split("}")[1] for element in elements} <= drawing
        assert not any((element.text or "").strip() for element in elements)
    figure = folder / (FILE + "evaluate") / "paper" / "figure-labels.pdf"
    text = subprocess.check_output(["pdftotext", figure, "-"], text=True)
    assert all(part in text for part in ("=cmd()", r"\input{x}", "<span size='99999'>&amp;"))


@pytest.mark.parametrize("command", RUNS)
def test_latex(folder, command):
    paper = folder / (FILE + command) / "paper"
    (paper / "x.tex").write_text(r"\errmessage{a name was run}")
    latex = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    steps = [latex]
    if command == "audit":
        steps += [["bibtex", "paper"], latex, latex]
    if command == "evaluate":
        steps.append(["lualatex", *latex[1:]])
    for step in steps:
        done = subprocess.run(step, cwd=paper, capture_output=True, check=False)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log
    text = subprocess.check_output(["pdftotext", paper / "paper.pdf", "-"], text=True)
    assert "=cmd()" in text
    assert r"\input{x}" in text
    if command == "audit":
        assert "undefined" not in log
        assert "Wegge and Klinger, 2024" in " ".join(text.split())
