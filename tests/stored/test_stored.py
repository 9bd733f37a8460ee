"""Models that earlier versions saved still open and give the same output. See `store.py`."""

import re
from pathlib import Path

import pytest

from iwsltmt import FormatError
from tests.stored.kinds import KINDS
from tests.stored.store import MODELS, output_of, outputs, unpack

SOURCE = Path(__file__).parents[2] / "iwsltmt"


def parts(output):
    """Set the scores apart, since their last digits may differ between processors."""
    pieces = re.split(r"(-?\d+\.\d+(?:e-\d+)?)", output.decode())
    return pieces[0::2], list(map(float, pieces[1::2]))


def binary_files(folder):
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    return [path for path in files if b"\0" in path.read_bytes() or archive_kind(path)]


def archive_kind(path):
    found = re.match(rb'iwsltmt (\S+) \d+\n\{"', path.read_bytes())
    return found and found[1].decode()


@pytest.mark.parametrize("name", KINDS)
def test_a_stored_model_gives_the_same_output(tmp_path, name):
    unpack(name, tmp_path)
    words, numbers = parts(outputs(name, tmp_path))
    expected_words, expected_numbers = parts((MODELS / f"{name}.expected").read_bytes())
    assert words == expected_words
    assert numbers == pytest.approx(expected_numbers, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("name", KINDS)
def test_any_of_its_binary_files_is_refused_if_cut_or_altered(tmp_path, name):
    unpack(name, tmp_path)
    assert (files := binary_files(tmp_path / "model"))  # noqa: RUF018
    for path in files:
        whole = path.read_bytes()
        at = len(whole) * 2 // 3
        for content in whole[:-1], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :], whole:
            path.unlink()  # It may still be mapped.
            path.write_bytes(content)
            if content != whole:
                with pytest.raises(FormatError, match=re.escape(path.name)):
                    output_of(KINDS[name].use, tmp_path)


def test_every_kind_of_archive_is_stored(tmp_path):
    """A tuning checkpoint is only ever read by the version that wrote it."""
    code = "".join(path.read_text() for path in SOURCE.rglob("*.py"))
    kinds = set(re.findall(r'^[\w =]*KIND(?:, \w+)? = "([a-z-]+)"', code, re.MULTILINE))
    for name in KINDS:
        unpack(name, tmp_path / name)
    assert kinds - set(map(archive_kind, binary_files(tmp_path))) == {"tuning-checkpoint"}
    assert sum(path.stat().st_size for path in MODELS.iterdir()) < 1_500_000
