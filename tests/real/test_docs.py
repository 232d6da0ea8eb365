"""The manual against the product: its examples run, and its flags, paths and links exist.

A page's blocks run in order, in a new folder that holds only `build/` and `examples/`. A C block is
saved as NAME.c, after its comment `/* NAME ARGUMENTS */`, for a shell block to compile. A block
that opens with "```sh not-run: REASON" is only parsed, and counts as a skipped test.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    str(path.relative_to(ROOT))
    for pattern in ("*.md", "examples/*.md", "docs/*.md")
    for path in sorted(ROOT.glob(pattern))
]
CODE = {"sh", "python", "c"}
DATA = {"text", "json", "csv", "latex", "cmake"}  # scripts/check-install builds the CMake project
REASONS = {
    "checkout": "builds, tests or times the checkout",
    "cluster": "needs a cluster",
    "corpus": "needs a published corpus or word vectors",
    "download": "needs a further download",
    "gpu": "needs a GPU",
    "slow": "takes minutes or hours",
}
SBATCH_FLAGS = """--account --array --clusters --cpus-per-task --dependency --job-name --mem
    --test-only --wait --wrap"""
FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.M | re.S)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
SOURCE_PATH = re.compile(r"(?<![\w/.-])(?:src|cli|tests|bench|scripts|include|\.ci)/[\w./*-]*")


class Block(NamedTuple):
    place: str
    language: str
    reason: str
    code: str


def read(page):
    return (ROOT / page).read_text()


def blocks_of(page):
    text = read(page)
    for match in FENCE.finditer(text):
        language, _, reason = match[1].partition(" not-run: ")
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page}:{line}", language, reason, match[2])


def prose_of(page):
    return FENCE.sub("", read(page))


def spans_of(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose_of(page))]


BLOCKS = [block for page in PAGES for block in blocks_of(page)]
RUN = [page for page in PAGES if any(b.language in CODE and not b.reason for b in blocks_of(page))]


@pytest.fixture(scope="module")
def installed(build, tmp_path_factory):
    """The environment of a user who has installed the build under a prefix."""
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True)
    package = next(prefix.rglob("emotopic.pc")).parent
    return os.environ | {
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(package),
        "LD_LIBRARY_PATH": str(package.parent),
    }


@pytest.fixture(scope="module")
def follow(build, installed, tmp_path_factory):
    """Runs a page's blocks, once. Gives its folder, and the variables that its Python leaves."""

    def run_block(block, variables):
        if block.language == "python":
            exec(compile(block.code, block.place, "exec"), variables)
        elif block.language == "c":
            name = re.search(r"^/\* (\w+) [A-Z]", block.code, re.M)[1]
            Path(f"{name}.c").write_text(block.code)
        elif block.language == "sh":
            shell = ["bash", "-euo", "pipefail", "-c", block.code]
            done = subprocess.run(shell, env=installed, stdin=subprocess.DEVNULL, check=False)
            assert done.returncode == 0, block.place

    @cache
    def run_page(page):
        folder, variables = tmp_path_factory.mktemp(Path(page).stem), {}
        shutil.copytree(ROOT / "examples", folder / "examples")
        (folder / "build").symlink_to(build)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("EMOTOPIC_LIBRARY", str(build / "libemotopic.so"))
            patch.syspath_prepend(ROOT / "python")
            patch.chdir(folder)
            for block in blocks_of(page):
                if not block.reason:
                    run_block(block, variables)
        return folder, variables

    return run_page


@pytest.fixture(scope="module")
def reference(build):
    """The option table, as docs/options.md should give it."""
    return subprocess.check_output([build / "cli/manual", "markdown"], text=True)


def commands_in(script):
    """The words of each simple command."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = []
        for word in [*lexer, ";"]:
            if word.strip(lexer.punctuation_chars):
                words.append(word)
            elif words:
                yield words
                words = []


@pytest.mark.parametrize("page", RUN)
def test_the_examples_run(page, follow):
    folder, _ = follow(page)
    for source in folder.glob("*.c"):
        assert source.with_suffix("").exists(), f"no block compiles {source.name}"


def test_the_tutorial_finds_what_it_says(follow):
    folder, _ = follow("docs/tutorial.md")
    audit, plain, fixed = (
        json.loads((folder / name / "result.json").read_text())
        for name in ("out", "plain-audit", "fixed-audit")
    )
    assert audit["association"]["verdict"] == "found"
    assert audit["methods"]["baseline"]["reliance"]["verdict"] == "found"
    before, after = plain["methods"]["baseline"], fixed["methods"]["baseline"]
    assert after["reliance"]["value"] < before["reliance"]["low"]
    assert after["against_topic"] > before["against_topic"]


def test_the_python_examples_give_what_they_say(follow):
    _, examples = follow("docs/python.md")
    assert examples["result"].findings.loc["association", "verdict"] == "found"
    assert examples["model"].predict(["I passed the exam", None]).tolist() == ["joy", None]
    assert len(examples["topics"].topics_) == 8
    assert examples["emotopic"].embed(examples["events"], text="text").shape == (724, 384)


def test_the_report_runs_and_its_links_work_within_a_notebooks_page(follow):
    folder, examples = follow("docs/python.md")
    notebook = folder / "notebook.html"
    notebook.write_text(f"<!doctype html><meta charset=utf-8>{examples['result']._repr_html_()}")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        faults = []
        page.on("pageerror", faults.append)
        page.goto(notebook.as_uri())
        report = page.frame_locator("iframe")
        report.locator("nav a[href='#reliance']").click()
        assert report.locator("#reliance:target").count() == 1
        assert "sport" in report.locator("#topics").inner_text()
    assert not faults


@pytest.mark.parametrize("block", [b for b in BLOCKS if b.reason], ids=lambda block: block.place)
def test_an_example_that_is_not_run_has_valid_options(block, run):
    assert block.language == "sh"
    for program, *arguments in commands_in(block.code):
        if Path(program).name == "emotopic":
            run(*arguments, "--help")  # every word is parsed and checked before the help
    pytest.skip(f"an example that {REASONS[block.reason]}")


def test_every_block_is_code_or_data():
    assert [block.place for block in BLOCKS if block.language not in CODE | DATA] == []


def test_the_page_of_options_is_current(reference):
    assert read("docs/options.md") == reference, "run `make options`"


@pytest.mark.parametrize("page", PAGES)
def test_flags_in_the_text_exist(page, reference, run):
    commands = re.findall(r"^### ([a-z]+)$", reference, re.M)
    benchmarks = "".join(script.read_text() for script in ROOT.glob("bench/**/*.py"))
    known = {"--version", *FLAG.findall(reference + benchmarks + SBATCH_FLAGS)}
    for span in spans_of(page):
        first = span.removeprefix("emotopic ").partition(" ")[0]
        flags = set(FLAG.findall(span))
        if first in commands and flags:
            assert flags <= set(FLAG.findall(run(first, "--help").stdout)), span
        elif first.startswith("--"):
            assert flags <= known, span


@pytest.mark.parametrize("page", PAGES)
def test_paths_and_make_targets_exist(page):
    targets = re.findall(r"^([a-z]+):", read("Makefile"), re.M)
    for code in spans_of(page) + [b.code for b in blocks_of(page) if b.language == "sh"]:
        assert set(re.findall(r"^make ([a-z]+)", code, re.M)) <= set(targets), code
        for path in SOURCE_PATH.findall(code):
            is_placeholder = re.search(r"[A-Z]{4}", path)
            assert is_placeholder or any(ROOT.glob(path.rstrip("/"))), path


def anchors_of(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """(file, anchor) for each link within the repository."""
    for target in re.findall(r"\]\(([^)]+)\)", prose_of(page)):
        path, _, anchor = target.partition("#")
        if "://" not in path:
            yield ((ROOT / page).parent / path).resolve() if path else ROOT / page, anchor


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in links_of(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors_of(file), f"{file.name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert set(ROOT.glob("docs/*")) - {file for file, _ in links_of("README.md")} == set()
