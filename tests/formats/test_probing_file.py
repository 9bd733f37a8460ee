import kenlm
import numpy as np
import pytest

from iwsltmt import FormatError, LmSettings, binarize_model, perplexity, train_lm
from iwsltmt.formats.probing_file import map_model

TEXT = ["a b c", "b c d a", "d"]


@pytest.fixture(params=["trained", "converted"])
def sealed(request, tmp_path):
    train_lm(TEXT, LmSettings(3), arpa=tmp_path / "arpa", binary=tmp_path / "trained")
    binarize_model(tmp_path / "arpa", tmp_path / "converted")
    return tmp_path / request.param


def accepted_changes(whole, path):
    """Return the places where a flipped bit goes unnoticed."""
    places = []
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        try:
            map_model(path)
            places.append(at)
        except FormatError:
            pass
    return places


def test_any_change_to_our_file_is_refused_and_kenlm_still_reads_it(sealed, tmp_path):
    assert accepted_changes(sealed.read_bytes(), tmp_path / "changed") == []
    theirs = sum(map(kenlm.Model(str(sealed)).score, TEXT))
    assert perplexity(sealed, TEXT).log_probability == pytest.approx(theirs)


def test_in_kenlms_file_changed_words_are_refused(sealed, tmp_path):
    whole, model = sealed.read_bytes().replace(b"crc", bytes(3)), map_model(sealed)
    accepted = np.array(accepted_changes(whole, tmp_path / "changed"))
    buckets = np.arange(*model.first[:2]).reshape(-1, 3)
    assert not np.isin(accepted // 4, buckets[model.cells[buckets[:, 0]] != 0]).any()
    assert accepted.max() < 4 * len(model.cells) + len("<unk>")


@pytest.mark.parametrize("section", [1, 2, 3])
@pytest.mark.parametrize("filling", [np.nan, np.inf, -3e38, 0])
def test_in_kenlms_file_impossible_scores_and_lost_tables_are_refused(sealed, section, filling):
    model, whole = map_model(sealed), sealed.read_bytes().replace(b"crc", bytes(3))
    begin, end = model.first[section : section + 2] if filling or section > 1 else model.first[:2]
    values = np.frombuffer(whole[: 4 * end], np.float32).copy()
    changed = values[begin:] if section == 1 or not filling else values[begin + 2 :: 6 - section]
    changed[:] = filling
    (path := sealed.with_name("changed")).write_bytes(values.tobytes() + whole[4 * end :])
    with pytest.raises(FormatError, match="no number" if filling else "a table of 0 entries"):
        map_model(path)
