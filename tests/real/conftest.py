"""Fixtures for the checks that need real models, real corpora or Python references."""

import json
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build():
    """The build folder: EMOTOPIC_BUILD, or build/ in the checkout."""
    default = Path(__file__).resolve().parents[2] / "build"
    return Path(os.environ.get("EMOTOPIC_BUILD", default)).resolve()


@pytest.fixture(scope="session")
def corpora():
    """The folder of published corpora, which may not be shipped with the source."""
    folder = os.environ.get("EMOTOPIC_CORPORA")
    if not folder:
        pytest.skip("EMOTOPIC_CORPORA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def run(build):
    """Runs the command, checks its exit status, and returns the finished process."""

    def call(*arguments, status=0, **options):
        command = [str(build / "emotopic"), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert done.returncode == status, done.stderr
        return done

    return call


@pytest.fixture(scope="session")
def emotopic(run):
    """Runs the command with --json and returns its result."""
    return lambda *arguments, **options: json.loads(run(*arguments, "--json", **options).stdout)
