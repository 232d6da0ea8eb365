"""Drives report.html in Chromium, and checks what it shows against the data file."""

import csv
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
EVENTS = ROOT / "examples" / "events.csv"
APPRAISALS = "attention,certainty,effort,pleasantness,responsibility,control,circumstance"
MARKUP = "</script><img src=x onerror=window.hit=1><!--"
HOSTILE_TEXTS = [
    MARKUP,
    "<script>window.hit=1</script> &amp; @@data@@ ${window.hit=1}",
    "שלום עולם مرحبا 😀",
    "x" * 1500,
    "bell\x07 escape\x1b[2J override\u202e end",
]


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="module")
def audit(emotopic, tmp_path_factory):
    """Audits a file by its `setting` column, and returns the result and the report's path."""

    def call(data, *options):
        out = tmp_path_factory.mktemp("audit") / "out"
        columns = ["--text", "text", "--topic", "setting"]
        return emotopic("audit", data, "-o", out, *columns, *options), out / "report.html"

    return call


@pytest.fixture(scope="module")
def demo(audit):
    return audit(EVENTS, "--label", "emotion", "--methods", "baseline,mask")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a report. Any console message, script error or request fails the test."""
    problems, pages = [], []

    def call(path, width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        pages.append(page)
        page.set_default_timeout(20_000)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield call
    for page in pages:
        page.close()
    assert problems == []


def listed(page):
    """The cells of every text in the panel, by row number."""
    more = page.get_by_role("button", name="Show more")
    while more.count():
        more.click()
    rows = page.locator("#texts tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return {int(cells[0]): cells[1:] for cells in rows}


def cell(page, section, row, column):
    rows = page.locator(f"#{section} .heat").first.locator("tbody tr")
    return rows.nth(row).locator("button").nth(column)


def place_of(items, name):
    return [item["name"] for item in items].index(name)


def assert_whole(page):
    """Every section is drawn, no value is broken, and nothing sticks out sideways."""
    assert page.locator("section:visible").count() == 8
    assert not re.search(r"\b(undefined|null|NaN|Infinity|object)\b", page.inner_text("main"))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def assert_fits_on_paper(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 less its margins
    assert page.locator("#texts").is_hidden()
    assert_whole(page)


def test_the_verdict_comes_first_even_without_scripts(demo, visit):
    result, path = demo
    page = visit(path, java_script_enabled=False)
    baseline = result["methods"]["baseline"]
    findings = [result["association"], baseline["excess_gap"], baseline["reliance"]]
    for card, finding in zip(page.locator(".finding").all(), findings, strict=True):
        assert card.locator(".badge").inner_text() == finding["verdict"]
        shown = float(card.locator(".estimate b").inner_text())
        assert shown == pytest.approx(finding["value"], abs=0.051)
        assert card.locator(".badge").bounding_box()["y"] < 800


def test_a_heat_map_cell_shows_its_rows(demo, visit):
    result, path = demo
    page = visit(path)
    topic, label = place_of(result["topics"], "pets"), place_of(result["labels"], "guilt")
    cell(page, "association", topic, label).click()
    assert {number: cells[0] for number, cells in listed(page).items()} == {
        number: row["text"]
        for number, row in enumerate(read_rows(EVENTS), 1)
        if (row["setting"], row["emotion"]) == ("pets", "guilt")
    }
    page.get_by_role("searchbox").fill("HAMSTER")
    assert [cells[0][:28] for cells in listed(page).values()] == ["I forgot to fill the hamster"]


@pytest.mark.parametrize(("method", "without", "tested"), [("baseline", 3, 3), ("mask", 1, 4)])
def test_the_answers_behind_a_matrix_cell_give_its_score(demo, visit, method, without, tested):
    result, path = demo
    page = visit(path)
    page.locator("#excess_gap .choice label").nth(list(result["methods"]).index(method)).click()
    cell(page, "excess_gap", without, tested).click()
    texts = listed(page)
    setting = result["topics"][result["plan"]["held_out"][tested]]["name"]
    rows = read_rows(EVENTS)
    assert set(texts) == {i for i, row in enumerate(rows, 1) if row["setting"] == setting}
    right = {i for i, cells in texts.items() if cells[-1] == "✓\xa0" + rows[i - 1]["emotion"]}
    score = result["methods"][method]["matrix"][without][tested]
    assert 100 * len(right) / len(texts) == pytest.approx(score, abs=0.051)
    page.get_by_label("Wrong answers only").check()
    assert set(listed(page)) == set(texts) - right


def test_a_dot_on_the_map_shows_its_text(demo, visit):
    page = visit(demo[1])
    page.locator(".map").scroll_into_view_if_needed()
    # A topic's name is anchored on one of its dots. Find that place, then take the names away.
    pin = page.locator(".pin", has_text="driving")
    place = pin.evaluate(
        "pin => ({x: pin.offsetLeft, y: pin.offsetTop - parseFloat(pin.style.marginTop)})"
    )
    page.locator(".pin").evaluate_all("pins => pins.forEach(pin => pin.hidden = true)")
    page.locator(".map canvas").click(position=place)
    number, cells = next(iter(listed(page).items()))
    row = read_rows(EVENTS)[number - 1]
    assert (cells[0], row["setting"]) == (row["text"], "driving")


def test_the_keyboard_reaches_the_texts_and_returns(demo, visit):
    result, path = demo
    page = visit(path)
    page.locator("#association .scroll").focus()
    for key in ["Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    assert len(listed(page)) == result["topics"][1]["counts"][2]
    page.keyboard.press("Escape")
    assert page.locator("#texts").is_hidden()
    assert cell(page, "association", 1, 2).evaluate("cell => cell === document.activeElement")


def test_a_narrow_window_and_paper(demo, visit):
    page = visit(demo[1], width=360)
    cell(page, "association", 0, 0).click()
    assert_whole(page)
    assert_fits_on_paper(page)


def test_users_text_stays_text(audit, visit, tmp_path):
    rows = read_rows(EVENTS)
    for row in rows:
        row["emotion"] = row["emotion"].replace("joy", "<b>joy</b>" + "y" * 60)
        row["setting"] = row["setting"].replace("pets", MARKUP)
    rows = [row for row in rows if row["setting"] in (MARKUP, "work", "food")]
    for row, text in zip((r for r in rows if r["setting"] == MARKUP), HOSTILE_TEXTS, strict=False):
        row["text"] = text
    data = write_rows(tmp_path / "<img src=x>.csv", rows)
    _, path = audit(data, "--label", "emotion", "--methods", "baseline,mask")

    # The escaping must hold by itself, without the page's security policy behind it.
    page = visit(path, width=800, bypass_csp=True)
    page.locator("#topics .plain button", has_text=MARKUP).click()
    texts = [cells[0] for cells in listed(page).values()]
    assert texts[:5] == [*HOSTILE_TEXTS[:4], "bell\ufffd escape\ufffd[2J override\ufffd end"]
    assert page.evaluate("window.hit") is None
    own_scripts = (ROOT / "src/report/assets/page.html").read_text().count("<script")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, own_scripts)
    assert "<img src=x>.csv" in page.title()
    assert_whole(page)


@pytest.mark.parametrize(("task", "scale"), [("multi", 1), ("rating", 2.5)])
def test_label_sets_and_ratings(audit, visit, tmp_path, task, scale):
    rows = [row for row in read_rows(EVENTS) if row["setting"] in ("pets", "work", "food", "sport")]
    for number, row in enumerate(rows):
        for name in APPRAISALS.split(","):
            row[name] = int(row[name]) * scale + (number % 3 / 10 if task == "rating" else 0)
    data = write_rows(tmp_path / "data.csv", rows)
    result, path = audit(data, "--label", APPRAISALS, "--methods", "baseline")
    assert result["task"] == task
    page = visit(path)
    topic, label = place_of(result["topics"], "work"), place_of(result["labels"], "effort")
    cell(page, "association", topic, label).click()
    assert set(listed(page)) == {
        i for i, row in enumerate(rows, 1) if row["setting"] == "work" and row["effort"] >= 1
    }
    assert_whole(page)


@pytest.mark.parametrize("settings", [1, 3])
def test_findings_without_a_value(audit, visit, tmp_path, settings):
    rows = sorted(read_rows(EVENTS)[:240], key=lambda row: row["emotion"])
    for number, row in enumerate(rows):
        row["setting"] = f"lot {number % settings}"
    data = write_rows(tmp_path / "data.csv", rows)
    result, path = audit(data, "--label", "emotion", "--methods", "baseline", "--controls", 0)
    assert result["methods"]["baseline"]["reliance"]["value"] is None
    page = visit(path)
    assert page.locator(".finding").last.locator(".estimate b").count() == 0
    assert_whole(page)


def test_fifty_thousand_rows_28_labels_and_40_topics(build, visit, tmp_path):
    path = tmp_path / "report.html"
    program = build / "tests" / "invented_page"
    subprocess.run([program, "multi", "50000", "28", "40", path], check=True)
    assert path.stat().st_size < 20e6
    page = visit(path)
    cell(page, "association", 39, 27).click()
    assert list(listed(page)) == [r + 1 for r in range(50_000) if (r % 41, r % 28) == (40, 27)]
    cell(page, "excess_gap", 2, 39).click()
    assert "a sample of 1,219" in page.inner_text("#texts-count")
    for number, cells in listed(page).items():
        assert cells[-1] == f"✗\xa0label {(number + 2) % 28} missed label {(number - 1) % 28}"
    assert_whole(page)
    assert_fits_on_paper(page)


@pytest.mark.parametrize(("kind", "width"), [("single", 1280), ("multi", 360), ("rating", 1280)])
def test_crossval_page(emotopic, visit, tmp_path, kind, width):
    rows = read_rows(EVENTS)[:240]
    for number, row in enumerate(rows):
        row["text"] += MARKUP
        row["level"] = number % 5 + 0.5
    labels = {"single": "emotion", "multi": "effort,control", "rating": "level"}[kind]
    result = emotopic(
        *("crossval", write_rows(tmp_path / "events.csv", rows), "-o", tmp_path / "out"),
        *("--text", "text", "--label", labels, "--label-type", kind, "--appraisal", APPRAISALS),
        *("--task", "all", "--folds", 2, "--classifier", "linear"),
    )
    page = visit(tmp_path / "out/report.html", width)
    for card in result["tasks"].values():
        assert card["description"] in page.inner_text("#scores")
    matrices = sum("confusion" in card for card in result["tasks"].values())
    assert page.locator("#confusion figure").count() == matrices
    assert page.locator("#profiles figure").count() == (0 if kind == "rating" else 3)
    assert (MARKUP in page.text_content("#examples")) == (kind == "single")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [1280, 360])
def test_transfer_page(emotopic, visit, tmp_path, width):
    rows = read_rows(EVENTS)
    files = [write_rows(tmp_path / f"{part}.csv", rows[part:450:3]) for part in range(3)]
    result = emotopic(
        *("transfer", f"{files[0]}:name={MARKUP}", files[1], f"{files[2]}:label=effort,control"),
        *("--label", "emotion", "--topic", "setting", "--classifier", "linear", "--repeats", 1),
        *("-o", tmp_path / "out"),
    )
    page = visit(tmp_path / "out/report.html", width)
    assert result["methods"]["grl"]["answer"] in page.inner_text("#answer")
    assert page.locator("#maps figure").count() == 2 * len(result["methods"]) - 1
    shown = page.locator("#maps figure").first.locator("td").nth(1).inner_text()
    score = result["pairs"][0]["methods"]["baseline"]["micro_f1"]["value"]
    assert float(shown) == pytest.approx(score, abs=0.051)
    assert MARKUP in page.text_content("#corpora")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_repairs_and_unusable_answers_lead_to_their_rows(audit, visit, tmp_path):
    rows = [{**row, "llm": row["emotion"].upper()} for row in read_rows(EVENTS)]
    rows[4]["llm"] = MARKUP
    rows += [{**rows[0], "text": MARKUP, "emotion": label} for label in ("joy", "fear")]
    data = write_rows(tmp_path / "answered.csv", rows)
    result, path = audit(data, "--label", "emotion", "--predictions", "llm")
    page = visit(path, width=375)
    assert_whole(page)
    assert page.locator(".finding .badge").nth(1).inner_text() == "not measured"

    def first_row(name):
        return page.get_by_role("group", name=name).locator("tbody tr").first.locator("> *")

    wanted = result["collect"][0]
    expected = [wanted["label"], *(str(wanted[key]) for key in ("rows", "expected", "collect"))]
    assert first_row("Texts to collect").all_inner_texts()[1:] == expected
    assert first_row("Conflicts").all_inner_texts() == [MARKUP, "fear row 726\njoy row 725"]
    assert first_row("Unusable answers").all_inner_texts()[::3] == [MARKUP, "row 5"]
    word = next(label["words"][0] for label in result["labels"] if label["words"])
    page.locator(".word button").first.click()
    assert len(listed(page)) == word["texts"]
    assert page.evaluate("window.hit") is None
