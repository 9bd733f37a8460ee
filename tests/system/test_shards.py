"""Shards give the bytes of one process. Here they run in turn; on_slurm.py has the real arrays."""

import json
import pickle

import pytest

from iwsltmt import (
    Aligner,
    FormatError,
    Translator,
    align_files,
    compile_model,
    decode_file,
    tune_weights,
)
from iwsltmt.cluster import shards
from iwsltmt.cluster.slurm import Request
from iwsltmt.formats.text import Block


@pytest.fixture
def in_shards(monkeypatch):
    """Return a function after which work is cut in three, and the sizes of the arrays so far."""
    arrays = []

    def run_in_turn(work, parts):
        arrays.append(len(parts))
        for part in parts:
            loaded, given = pickle.loads(pickle.dumps((work, part)))
            yield from pickle.loads(pickle.dumps(list(loaded(given))))

    def enter():
        monkeypatch.setenv("IWSLTMT_JOB", json.dumps(Request("step", "unused", 1, "1G", 3)))
        monkeypatch.setattr(shards, "_map_array", run_in_turn)
        return arrays

    return enter


@pytest.fixture
def assert_same(in_shards, tmp_path):
    """Return a function that checks the files that `write(folder)` makes, with and without."""

    def check(write):
        write(tmp_path / "whole")
        arrays = in_shards()
        write(tmp_path / "parts")
        assert set(arrays) == {3}
        whole, parts = (
            {p.name: p.read_bytes() for p in (tmp_path / name).rglob("*") if p.is_file()}
            for name in ("whole", "parts")
        )
        assert whole == parts
        assert all(whole.values())

    return check


@pytest.mark.parametrize("lines", [1, 2, 3, 50])
def test_cut_blocks_keep_every_line_and_its_number(in_shards, lines):
    text = [b"x" * (number * 7 % 11) + b"\n" for number in range(lines)]
    in_shards()
    parts = shards.cut_blocks(Block(line, "f", n) for n, line in enumerate(text, start=1))
    assert b"".join(part.data for part in parts) == b"".join(text)
    assert all(part.data.startswith(text[part.first_line - 1]) for part in parts)
    assert len(parts) <= 3


def test_decoding(assert_same, finished_work):
    assert_same(
        lambda folder: decode_file(
            finished_work / "tuned.ini", input_file=finished_work / "tokens/dev.it",
            output_file=folder / "best", alignment_output_file=folder / "links",
            n_best_list=(folder / "lists", 20, "distinct"), threads=1,
        )
    )  # fmt: skip


def test_decoding_confusion_networks_of_several_lines(assert_same, finished_work, tmp_path):
    ini = compile_model(finished_work / "tuned.ini", tmp_path / "model", input_kind="confusion")
    sentences = (finished_work / "tokens/dev.it").read_text().splitlines()
    networks = ("".join(f"{word} 0.7 il 0.3\n" for word in s.split()) + "\n" for s in sentences)
    (tmp_path / "networks").write_text("".join(networks))
    assert_same(
        lambda folder: decode_file(
            ini, input_file=tmp_path / "networks", output_file=folder / "best",
            n_best_list=(folder / "lists", 5), threads=1,
        )
    )  # fmt: skip


def test_tuning(assert_same, finished_work):
    dev = finished_work / "tokens/dev.it", [finished_work / "tokens/dev.en"]
    ini = finished_work / "compiled/moses.ini"
    assert_same(lambda out: tune_weights(ini, *dev, out / "ini", "mira", iterations=2, threads=1))


def test_translating_with_derivations(assert_same, finished_work, small_data):
    translator, source = Translator(finished_work / "system", 1), small_data / "test.it"
    assert_same(
        lambda out: translator.translate_file(source, out / "text", derivations=out / "derivations")
    )


def test_aligning_with_a_saved_model(assert_same, finished_work, tmp_path):
    sides = [(finished_work / f"tokens/train.{x}").read_text().splitlines() for x in ("it", "en")]
    Aligner.train(list(zip(*sides, strict=True))[:500], threads=1).save(tmp_path / "model")
    sides[0][5], sides[1][700] = "", "word " * 1001
    assert_same(
        lambda out: align_files(
            *sides, out / "links", load=tmp_path / "model", scores=out / "scores",
            posteriors=out / "posteriors", threads=1,
        )
    )  # fmt: skip


def test_a_model_that_needs_the_whole_input_is_not_sharded(in_shards, finished_work, monkeypatch):
    translator = Translator(finished_work / "system", 1)
    monkeypatch.setattr(translator._pipeline, "needs_whole_input", True)
    arrays = in_shards()
    assert len(translator.translate(["Grazie."] * 9)) == 9
    assert arrays == []


def test_an_error_in_a_shard_has_the_line_of_the_whole_file(in_shards, finished_work):
    in_shards()
    with pytest.raises(FormatError, match=r"<text>:4: the line has 20001 words"):
        Translator(finished_work / "system", 1).translate(["x" * 30000] * 3 + ["no " * 20001])
