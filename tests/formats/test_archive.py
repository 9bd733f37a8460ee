import os
from unittest.mock import Mock

import numpy as np
import pytest

from iwsltmt import FormatError
from iwsltmt.formats import archive
from iwsltmt.formats.archive import read_archive, write_archive
from iwsltmt.formats.integrity import ALWAYS_CHECKED_BYTES

ARRAYS = {"grid": np.arange(6, dtype=np.float32).reshape(2, 3), "none": np.empty((0, 4), np.int8)}


@pytest.mark.parametrize("name", ["model", "model.gz"])
def test_arrays_and_settings_round_trip(tmp_path, name):
    write_archive(tmp_path / name, "toy", 1, {"order": 3}, ARRAYS)
    settings, arrays = read_archive(tmp_path / name, "toy", 1)
    assert settings == {"order": 3}
    for key, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[key], array, strict=True)


def test_other_kinds_versions_and_cut_files_are_refused(tmp_path):
    path = tmp_path / "model"
    write_archive(path, "toy", 2, {}, ARRAYS)
    with pytest.raises(FormatError, match="saved by iwsltmt as table"):
        read_archive(path, "table", 2)
    with pytest.raises(FormatError, match="format version 2"):
        read_archive(path, "toy", 1)
    whole = path.read_bytes()
    for length in (0, 5, 30, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(FormatError):
            read_archive(path, "toy", 2)


def test_every_changed_byte_is_refused(tmp_path):
    write_archive(tmp_path / "model", "toy", 1, {"order": 3}, ARRAYS)
    whole = (tmp_path / "model").read_bytes()
    for at in range(len(whole) + 1):
        changed = bytes(byte ^ 1 for byte in whole[at : at + 1] or b"\1")
        (tmp_path / "changed").write_bytes(whole[:at] + changed + whole[at + 1 :])
        with pytest.raises(FormatError):
            read_archive(tmp_path / "changed", "toy", 1)


def test_a_large_file_is_read_through_once_and_again_after_a_change(tmp_path, monkeypatch):
    monkeypatch.setenv("IWSLTMT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(archive, "checksum", spy := Mock(wraps=archive.checksum))
    path = tmp_path / "model"
    write_archive(path, "toy", 1, {}, {"ones": np.ones(ALWAYS_CHECKED_BYTES, np.uint8)})
    os.utime(path, (0, 0))
    for _ in range(3):
        assert read_archive(path, "toy", 1)[1]["ones"].all()
    assert spy.call_count == 1
    with path.open("r+b") as file:
        file.seek(ALWAYS_CHECKED_BYTES // 2)
        file.write(b"\0")
    os.utime(path, (0, 0))  # As `cp -p` would.
    with pytest.raises(FormatError, match="wrong checksum"):
        read_archive(path, "toy", 1)
