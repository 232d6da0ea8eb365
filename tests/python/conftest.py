"""The Python package's tests. They use the tiny encoder, and no network."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("EMOTOPIC_BUILD", ROOT / "build")).resolve()
os.environ["EMOTOPIC_LIBRARY"] = str(BUILD / "libemotopic.so")
sys.path.insert(0, str(ROOT / "python"))

FEELINGS = {"joy": "happy", "fear": "afraid", "anger": "angry"}
PLACES = {"school": "school exam teacher", "road": "car road driver", "home": "mother house dog"}


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    """Every test also shows that nothing is left in temporary files."""
    folder = tmp_path_factory.getbasetemp() / "temporary"
    folder.mkdir(exist_ok=True)
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder.with_name("cache")))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert not list(folder.iterdir())


@pytest.fixture(scope="session")
def tiny():
    return {"encoder": str(ROOT / "tests/data/tiny-encoder"), "threads": 1, "quiet": True}


@pytest.fixture
def events():
    """One word of each text gives its label and others its place. The index is not 0, 1, 2."""
    random = np.random.default_rng(1)
    moods, places = random.choice(list(FEELINGS), 150), random.choice(list(PLACES), 150)
    texts = [
        f"{' '.join(random.permutation(PLACES[place].split()))} {FEELINGS[mood]} {number}"
        for number, (mood, place) in enumerate(zip(moods, places, strict=True))
    ]
    return pd.DataFrame({"body": texts, "mood": moods, "place": places}, 1000 - np.arange(150))


@pytest.fixture(scope="session")
def command():
    """Runs the command with --json, and returns what it prints."""

    def call(*words, **options):
        flags = [f"--{name}={str(v).lower() if v is True else v}" for name, v in options.items()]
        words = [BUILD / "emotopic", *words, *flags, "--json"]
        return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)

    return call
