"""Every job gives the same result when all the text that it reads was saved on Windows."""

import codecs
import re
import shutil

import pytest

from iwsltmt.core.files import atomic_output, open_input
from tests.robustness.tools import JOBS, run_job

FOLDER = "Jo's files (2) é 語"


def content(path):
    with open_input(path) as file:
        return file.read()


@pytest.fixture(scope="module")
def resaved(workshop, tmp_path_factory):
    """A copy of the workshop. Its text has a byte-order mark, CRLF, and no last line end."""
    for name in JOBS:
        workshop.run(name)
    copy = tmp_path_factory.mktemp("resaved") / FOLDER
    shutil.copytree(workshop.folder, copy, ignore=shutil.ignore_patterns("*.again", "past*"))
    for path in filter(lambda path: path.is_file(), copy.rglob("*")):
        if (text := content(path)) and b"\0" not in text:
            old = re.escape(bytes(workshop.folder))
            text = re.sub(rb"=%b(\S*)" % old, rb'="%b\1"' % bytes(copy), text)
            text = re.sub(rb"(?<=[^\n])\n\Z", b"", text).replace(b"\n", b"\r\n")
            with atomic_output(path) as file:
                file.write(codecs.BOM_UTF8 + text)
    return copy


def results(folder, name):
    """Run a job, and return what it prints and writes, less the parts that name the folder."""
    shutil.rmtree(output := folder / f"{name}.again", ignore_errors=True)
    printed = run_job(folder, name, output.name)
    files = [path for path in output.rglob("*") if path.is_file() and path.suffix != ".ini"]
    before_commands = {path: content(path).partition(b'id="Repeat"')[0] for path in files}
    return content(printed), {p.relative_to(output): data for p, data in before_commands.items()}


@pytest.mark.parametrize("name", JOBS)
def test_the_result_is_the_same(workshop, resaved, name):
    assert results(resaved, name) == results(workshop.folder, name)
