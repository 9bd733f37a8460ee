import functools
from pathlib import Path

import pytest

from iwsltmt import (
    FormatError,
    prepare_file,
    restore_file,
    spoken_file,
    train_recaser,
    train_scheme,
    train_truecaser,
)
from iwsltmt.formats.text import read_blocks
from iwsltmt.text import streams

TEXT = Path(__file__).parents[2] / "data" / "sample" / "train.en"


@pytest.fixture(autouse=True)
def small_shares(monkeypatch):
    monkeypatch.setattr(streams, "_BYTES_PER_PROCESS", 1000)
    monkeypatch.setattr(streams, "read_blocks", lambda source, *_: read_blocks(source, 10_000))


@pytest.mark.parametrize(
    "train", [train_truecaser, train_recaser, functools.partial(train_scheme, scheme="bpe")]
)
def test_a_model_is_the_same_for_any_number_of_threads(train, tmp_path):
    for threads in 1, 3, 20:
        train(TEXT, tmp_path / str(threads), "en", threads=threads)
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


def test_a_fault_that_a_worker_meets_is_named(tmp_path):
    (tmp_path / "text").write_bytes(b"Good text.\n" * 3000 + b"\xff\n")
    with pytest.raises(FormatError, match="text:3001: expected UTF-8"):
        train_truecaser(tmp_path / "text", tmp_path / "model", "en", threads=2)


@pytest.mark.parametrize("convert", [prepare_file, restore_file, spoken_file])
def test_a_converted_text_is_the_same_for_any_number_of_threads(convert, tmp_path):
    for threads in 1, 3, 20:
        convert(TEXT, tmp_path / f"{threads}", "en", threads=threads)
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


def test_a_fault_in_a_shared_text_leaves_no_output(tmp_path):
    (tmp_path / "text").write_bytes(b"Good text.\n" * 3000 + b"\xff\n")
    with pytest.raises(FormatError, match="text:3001: expected UTF-8"):
        prepare_file(tmp_path / "text", tmp_path / "tokens", "en", threads=2)
    assert [path.name for path in tmp_path.iterdir()] == ["text"]
