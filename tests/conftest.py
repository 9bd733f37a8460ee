"""Fixtures for all tests. Kernels run with bounds checks on, in subprocesses too."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from iwsltmt.core.cache_folders import cache_folder

ROOT = Path(__file__).parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# Where these are set, pytest explains unequal values in full, which takes hours for two models.
for variable in "CI", "BUILD_NUMBER":
    os.environ.pop(variable, None)
os.environ["IWSLTMT_PYTHON"] = sys.executable
cache_folder().mkdir(parents=True, exist_ok=True)  # Or the first command says that it compiles.

# No deadline, because the first call compiles.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Return a function that unpacks a shared corpus by name, or skips the test."""
    folder = tmp_path_factory.mktemp("corpora")

    def unpack(name):
        if not (SHARED_DATA / f"{name}.tar.xz").exists():
            pytest.skip(f"needs the corpus {name} in ../shared/data")
        subprocess.run(["sh", SHARED_DATA / "unpack", folder, name], check=True)
        return folder / name

    return unpack


@pytest.fixture(scope="session")
def moses_small(corpus):
    """The folder of Moses's, fast_align's and lmplz's outputs on 3,000 pairs."""
    return corpus("moses-small")


@pytest.fixture(scope="session")
def launcher():
    """The path of the `iwsltmt` command of this checkout."""
    return str(ROOT / "bin" / "iwsltmt")


@pytest.fixture(scope="session")
def run(launcher):
    """Return a function that runs `iwsltmt ARGUMENTS` as a user would.

    It checks that the command succeeds or, with `fails=True`, that it fails without a traceback.
    """

    def run_command(*arguments, stdin="", fails=False, **options):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        result = subprocess.run(
            [launcher, *map(str, arguments)], input=data, capture_output=True, **options
        )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert "Traceback" not in result.stderr, result.stderr
        assert (result.returncode > 0) if fails else (result.returncode == 0), result.stderr
        return result

    return run_command
