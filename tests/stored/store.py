"""Store a model of a new kind: add it to `kinds.py`, and run `python -m tests.stored.store`.

A model that is already stored is never made again, since its point is to be old. If a change is
meant to translate differently, `--expect KIND` records the new output beside the old model.
"""

import contextlib
import shlex
import shutil
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

import click

from iwsltmt.cli.main import invoke
from iwsltmt.formats.text import read_lines, write_lines
from tests.stored.kinds import COMMON, INPUTS, KINDS

MODELS = Path(__file__).with_name("models")
_SAMPLE = Path(__file__).parents[2] / "data" / "sample"
_CLASS_LM = ["[feature]", "KENLM name=C path=class-lm classes=classes", "[weight]", "C= 0.2"]
_PLACES = {"Roma": "Rome", "Firenze": "Florence", "Milano": "Milan", "Torino": "Turin"}


def output_of(command, folder):
    """Run a command in this process, and return what it prints."""
    printed = folder / "printed"
    with contextlib.chdir(folder), printed.open("w") as file, contextlib.redirect_stdout(file):
        invoke("iwsltmt", shlex.split(command))
    return printed.read_bytes()


def outputs(name, folder):
    """Return what a kind's commands print, given its unpacked model."""
    _, *commands = KINDS[name]
    return b"".join(output_of(command, folder) for command in commands if command)


def unpack(name, folder):
    with tarfile.open(MODELS / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")


@click.command()
@click.option("--expect", multiple=True, type=click.Choice(list(KINDS)))
def main(expect):
    """Store each kind that has no model yet, with its output."""
    new = [name for name in KINDS if not (MODELS / f"{name}.tar.xz").exists()]
    with tempfile.TemporaryDirectory() as scratch:
        common = Path(scratch, "common")
        if new:
            _make_common(common)
        for name in new:
            _store(name, shutil.copytree(common, Path(scratch, f"making-{name}")))
            _expect(name, Path(scratch, name))
        for name in expect:
            _expect(name, Path(scratch, name))


def _store(name, folder):
    with mock.patch.multiple("iwsltmt.neural.training", DIMENSIONS=8, UNITS=32):  # To be small.
        for command in KINDS[name].make:
            output_of(command, folder)
    MODELS.mkdir(exist_ok=True)
    with tarfile.open(MODELS / f"{name}.tar.xz", "w:xz") as archive:
        named = f"{KINDS[name].use} {KINDS[name].score}".split()
        for part in "model", *(file for file in INPUTS if file in named):
            archive.add(folder / part, part, filter=_anonymous)


def _anonymous(member):
    return member.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)


def _expect(name, folder):
    unpack(name, folder)
    (MODELS / f"{name}.expected").write_bytes(outputs(name, folder))


def _make_common(folder):
    """The test text also has lines that were trained on, and names. Their labels are by rule."""
    text = {}
    for lang in "it", "en":
        text[f"train.{lang}"] = list(read_lines(_SAMPLE / f"train.{lang}"))[:100]
        text[f"raw.{lang}"] = list(read_lines(_SAMPLE / f"dev.{lang}"))[:20]
    text["test.it"] = list(read_lines(_SAMPLE / "test.it"))[:12] + text["train.it"][:6]
    text["test.it"] += ["Vorrei 2 biglietti per Torino."]
    text["test.plf"] = [_lattice(line.lower().split()) for line in text["test.it"]]
    text["names.tsv"] = [f"{name}\t{english}\tLOC" for name, english in _PLACES.items()]
    text["names.iob2"] = [f"{x} O\n{name} B-LOC\n. O\n" for name in _PLACES for x in ("per", "a")]
    words = sorted({word for word in " ".join(text["train.it"]).split() if word.isalpha()})[:30]
    text["letters.tsv"] = [f"{word}\t{word.replace('c', 'k')}" for word in words]
    for name, lines in text.items():
        write_lines(folder / name, lines)
    for command in COMMON:
        output_of(command, folder)
    write_lines(
        folder / "with-classes.ini", [*read_lines(folder / "phrases/moses.ini"), *_CLASS_LM]
    )


def _lattice(words):
    """Let each word compete with `la`."""
    return "(" + "".join(f"(({word!r},0.6,1),('la',0.4,1),)," for word in words) + ")"


if __name__ == "__main__":
    main()
