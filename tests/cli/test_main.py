import configparser
import subprocess
import sys
from pathlib import Path

import pytest

import iwsltmt
from iwsltmt.cli import main

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", main.COMMANDS)
def test_every_help_has_an_example(run, name):
    assert "Example" in run(name, "--help").stdout


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "iwsltmt", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=True).stderr
    assert "click" in imports
    assert "numpy" not in imports


def test_every_exported_name_exists_and_is_documented():
    assert [name for name in iwsltmt.__all__ if not getattr(iwsltmt, name).__doc__] == []


def test_too_little_memory_is_named():
    program = (
        "import iwsltmt.search.compile as c; c.compile_model = lambda *_: bytearray(1 << 60); "
        "import iwsltmt.__main__"
    )
    command = [sys.executable, "-c", program, "compile", "-f", "README.md", "-o", "unused"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (result.returncode, result.stderr[:29]) == (1, "iwsltmt: error: out of memory")


def test_a_missing_compiler_is_named_with_its_remedy():
    command = ["sh", ROOT / "bin/check-tools", sys.executable, "no-such-compiler"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "C++ compiler" in result.stderr
    assert "apt install g++" in result.stderr


def test_every_package_and_tool_is_installed():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    found = [path.parent.relative_to(ROOT) for path in ROOT.glob("iwsltmt/**/__init__.py")]
    packages = {".".join(folder.parts) for folder in found} | {"iwsltmt.recipes"}
    assert set(setup["options"]["packages"].split()) == packages
    scripts = setup["options.entry_points"]["console_scripts"].split()
    assert {*scripts[::3], "check-tools"} == {path.name for path in (ROOT / "bin").iterdir()}
    assert all(hasattr(main, target.split(":")[1]) for target in scripts[2::3])


@pytest.mark.parametrize("arguments", ["--version", "prepare --lang en"])
def test_a_closed_standard_output_is_an_error(launcher, arguments):
    script = f'echo text | "$0" {arguments} >&-'
    result = subprocess.run(["sh", "-c", script, launcher], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert "Bad file descriptor" in result.stderr
