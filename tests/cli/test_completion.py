"""Completion as a user meets it: by typing a tab to an interactive bash on a terminal."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from iwsltmt.cli.main import TOOLS

CASES = {
    "iwsltmt transl": "iwsltmt translate ",
    "iwsltmt lattice confu": "iwsltmt lattice confusion ",
    "iwsltmt score --hypothesis talk": "iwsltmt score --hypothesis talk.out ",
    "iwsltmt translate --system sys": "iwsltmt translate --system system/",
    "iwsltmt recipe hku": "iwsltmt recipe hkust2006 ",
    "iwsltmt recipe baseline DATA=sys": "iwsltmt recipe baseline DATA=system/",
    "iwsltmt decode --n-best-l": "iwsltmt decode --n-best-list ",
    "align --model diag": "align --model diagonal ",
    "decode -f ini -distortion-l": "decode -f ini -distortion-limit ",
    "decode -f talk": "decode -f talk.out ",
    "extract-phrases --hier": "extract-phrases --hierarchical ",
    "ner-tag mark": "ner-tag markup ",
    "rerank train --method rankb": "rerank train --method rankboost ",
    "select-data --method moo": "select-data --method moore-lewis ",
    "train-lm -o 5 --bin": "train-lm -o 5 --binary ",
    "tune-mert --optimizer mi": "tune-mert --optimizer mira ",
    "wsd-train expl": "wsd-train explain ",
}
#: Makes Ctrl-T print the line as it stands, and clear it.
SHOW = r"""bind -x '"\C-t": echo "<$READLINE_LINE>"; READLINE_LINE='"""


@pytest.fixture(scope="module")
def completed(run, launcher, tmp_path_factory):
    """Return a function that types some text and a tab, and gives the line that results."""
    if not shutil.which("bash"):
        pytest.skip("needs bash")
    folder = tmp_path_factory.mktemp("completion")
    (folder / "system").mkdir()
    (folder / "talk.out").touch()
    (folder / "rc").write_text(f"{run('completion', 'bash').stdout}\n{SHOW}\nPS1=ready:\n")
    path = f"{Path(launcher).parent}:{os.environ['PATH']}"
    variables = {"PATH": path, "HOME": str(folder), "TERM": "xterm", "INPUTRC": os.devnull}
    ours, theirs = pty.openpty()
    bash = subprocess.Popen(
        ["bash", "--rcfile", "rc", "-i"], stdin=theirs, stdout=theirs, stderr=theirs,
        cwd=folder, env=os.environ | variables, start_new_session=True,
    )  # fmt: skip

    def read_until(pattern):
        shown = b""
        while not (found := re.search(pattern, shown, re.DOTALL)):
            assert select.select([ours], [], [], 60)[0], shown
            shown += os.read(ours, 4096)
        return found

    def complete(typed):
        os.write(ours, f"{typed}\t\x14".encode())
        return read_until(rb"<(.*)>.*ready:")[1].decode()

    read_until(b"ready:")
    yield complete
    bash.kill()
    bash.wait()
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("typed", CASES)
def test_bash_completes(completed, typed):
    assert completed(typed) == CASES[typed]


def test_every_tool_with_a_name_of_its_own_is_completed(launcher):
    names = {path.name for path in Path(launcher).parent.iterdir()} - {"check-tools"}
    assert names == {"iwsltmt", *TOOLS} == {typed.split()[0] for typed in CASES}
