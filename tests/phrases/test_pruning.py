import random

import pytest

from iwsltmt.core.errors import UserError
from iwsltmt.formats.text import read_lines
from iwsltmt.phrases.extract import extract_phrases


def test_long_pairs_seen_once_go_first_and_no_score_changes(tmp_path):
    draw = random.Random(0)
    sides = [[" ".join(draw.choices("abcd", k=5)) for _ in range(60)] for _ in range(2)]
    corpus = *sides, ["0-0 1-2 2-1 4-4"] * 60

    def tables(**options):
        done = extract_phrases(*corpus, tmp_path, smoothing="kneser-ney", **options)
        files = (read_lines(tmp_path / f"{name}-table.gz") for name in ("phrase", "reordering"))
        entries = list(zip(*files, strict=True))
        assert done.phrase_pairs == len(entries)
        return entries

    def stays(entry, longest):
        source, _, _, _, counts, *_ = entry[0].split(" |||")
        return len(source.split()) <= longest or counts.split()[2] != "1"

    whole = tables()
    assert tables(max_entries=len(whole)) == whole
    up_to = {longest: [entry for entry in whole if stays(entry, longest)] for longest in (1, 2, 3)}
    assert len(up_to[1]) < len(up_to[2]) < len(up_to[3]) < len(whole)
    assert tables(max_entries=len(up_to[3])) == up_to[3]
    assert tables(max_entries=len(up_to[3]) - 1) == up_to[2]
    assert tables(max_entries=1) == up_to[1]
    with pytest.raises(UserError, match="needs a table of phrases"):
        tables(max_entries=1, hierarchical=True)
