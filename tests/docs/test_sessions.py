"""The tutorial, and every other session that needs no file, runs and prints what it shows."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
END = "@@ end of output @@"


def steps(tokens):
    """Yield each command with its output, in which `...` stands for any text."""
    for token in (token for token in tokens if token.type == "fence"):
        if token.info == "python":
            command = ["env", f"PYTHONPATH={ROOT}", sys.executable, "-c", token.content]
            yield shlex.join(command), ""
        else:
            assert token.info == "console"
            yield from re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", token.content)


def check_session(session, folder):
    """Run the commands in one shell."""
    script = "".join(f"{command}\necho {END} $?\n" for command, _ in session)
    shell = ["bash", "-o", "pipefail", "-c", f"exec 2>&1\n{script}"]
    printed = subprocess.check_output(shell, cwd=folder, stdin=subprocess.DEVNULL, text=True)
    results = re.findall(rf"(?s)(.*?){END} (\d+)\n", printed)
    loosely = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for (command, shown), (output, status) in zip(session, results, strict=True):
        assert status == "0", f"{command}\n{output}"
        assert doctest.OutputChecker().check_output(shown, output, loosely), f"{command}\n{output}"


def test_the_tutorial(pages, tmp_path):
    for folder in "bin", "data":
        (tmp_path / folder).symlink_to(ROOT / folder)
    tutorial = list(steps(pages[ROOT / "docs/tutorial.md"]))
    assert len(tutorial) > 20
    check_session(tutorial, tmp_path)


def test_the_examples_of_preparing_text(pages, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(ROOT / "bin"), prepend=os.pathsep)
    sessions = [token for tokens in pages.values() for token in tokens if token.info == "console"]
    examples = [
        (command, shown)
        for command, shown in steps(sessions)
        if re.match(r"echo .* \| iwsltmt (prepare|restore|spoken) (?!.*-model)", command)
    ]
    assert len(examples) > 5
    check_session(examples, tmp_path)
