"""The tutorial's commands run as written, in one shell, and print what it shows."""

import doctest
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


def test_the_tutorial_runs_and_prints_what_it_shows(pages, tmp_path):
    for folder in "bin", "data":
        (tmp_path / folder).symlink_to(ROOT / folder)
    tutorial = list(steps(pages[ROOT / "docs/tutorial.md"]))
    script = "".join(f"{command}\necho {END} $?\n" for command, _ in tutorial)
    shell = ["bash", "-o", "pipefail", "-c", f"exec 2>&1\n{script}"]
    printed = subprocess.check_output(shell, cwd=tmp_path, stdin=subprocess.DEVNULL, text=True)
    results = re.findall(rf"(?s)(.*?){END} (\d+)\n", printed)

    assert len(tutorial) > 20
    loosely = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for (command, shown), (output, status) in zip(tutorial, results, strict=True):
        assert status == "0", f"{command}\n{output}"
        assert doctest.OutputChecker().check_output(shown, output, loosely), f"{command}\n{output}"
