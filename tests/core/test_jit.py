import os
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import numba
import pytest

from iwsltmt.core.cache_folders import cache_folders
from iwsltmt.core.fingerprint import fingerprint

ROOT = Path(__file__).parents[2]
MODULE = """
from typing import NamedTuple
import numpy as np
from iwsltmt.core.jit import inline, kernel
LIMIT, TABLE, UNUSED = 3, np.arange(5000), 4
class Pair(NamedTuple):
    left: int
    right: int
def plain():
    return 5
@inline
def callee(step=6):
    "Return a number."
    return LIMIT + TABLE[step] + Pair(7, 8).left  # A comment.
@kernel
def call():
    return callee() + sum([9 for _ in TABLE])
"""
PROGRAM = """
import logging, numba
logging.basicConfig()
logging.getLogger("iwsltmt").setLevel("INFO")
from caller import call
print(call(), len(call.stats.cache_hits))
"""
CALLEE = "from iwsltmt.core.jit import kernel\n@kernel\ndef value():\n    return {}\n"
CALLER = "from callee import *\n@kernel\ndef call():\n    return value() + {}\n"


def digest(source):
    namespace = {"__name__": "module"}
    exec(source, namespace)
    return fingerprint(namespace["call"].py_func, ())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 3,", "= 3.0,"),
        ("np.arange(5000)", "np.arange(5000) * (np.arange(5000) != 2500)"),
        ("left: int\n    right", "right: int\n    left"),
        ("step=6", "step=7"),
        ("LIMIT +", "LIMIT -"),
        (".left", ".right"),
        ("[9 ", "[10 "),
        ("@inline", "@kernel"),
    ],
)
def test_the_fingerprint_follows_whatever_is_compiled(old, new):
    assert digest(MODULE.replace(old, new)) != digest(MODULE)


@pytest.mark.parametrize(
    ("old", "new"),
    [(", 4", ", 0"), ("return 5", "return 0"), ("a number", "it"), ("A comment.", "\n\n")],
)
def test_the_fingerprint_ignores_the_rest(old, new):
    assert old in MODULE
    assert digest(MODULE.replace(old, new)) == digest(MODULE)


def test_the_fingerprint_knows_the_fields_of_nested_arguments():
    kinds = [numba.typeof((namedtuple("Pair", fields)(1, 2),)) for fields in ("a b", "b a")]
    assert fingerprint(digest, kinds[:1]) != fingerprint(digest, kinds[1:])


@pytest.fixture
def call(tmp_path):
    """Return a function that gives a kernel's result, its cache hits and what was said."""

    def run_program(value=1, added=0, **variables):
        (tmp_path / "callee.py").write_text(CALLEE.format(value))
        (tmp_path / "caller.py").write_text(CALLER.format(added))
        places = {"IWSLTMT_CACHE": tmp_path / "cache", "TMPDIR": tmp_path, "PYTHONPATH": ROOT}
        environment = os.environ | places | {"NUMBA_BOUNDSCHECK": "0"} | variables
        command = [sys.executable, "-B", "-c", PROGRAM]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return *map(int, done.stdout.split()), done.stderr.count(b"compiling")

    return run_program


def test_the_cache_follows_edits_and_announces_itself_once(call):
    assert call() == (1, 0, 1)
    assert call() == (1, 1, 0)
    assert call(value=22) == (22, 0, 0)
    assert call(value=22, added=300) == (322, 0, 0)  # A new caller is linked to a cached callee.
    assert call(value=22, NUMBA_BOUNDSCHECK="1") == (22, 0, 0)


def test_a_home_that_cannot_be_written_still_compiles_once(call, tmp_path):
    home = {"IWSLTMT_CACHE": "", "XDG_CACHE_HOME": "", "HOME": tmp_path / "caller.py"}
    assert call(**home) == (1, 0, 1)
    assert call(**home) == (1, 1, 0)
    (tmp_path / f"iwsltmt-{os.getuid()}").chmod(0o777)
    assert call(**home) == (1, 0, 1)


def test_a_linked_temporary_folder_is_not_trusted(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / f"iwsltmt-{os.getuid()}").symlink_to(tmp_path)
    assert len(list(cache_folders(create=True))) == 1
