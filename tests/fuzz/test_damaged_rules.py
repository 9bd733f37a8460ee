"""Findings in rule tables that were damaged after their one check. Both led out of bounds."""

import pytest

from iwsltmt import Decoder, FormatError, compile_model
from iwsltmt.core.arrays import Ragged
from iwsltmt.formats.table import map_table, save_table
from tests.fuzz.models import TEXT, Models


@pytest.fixture
def ini(tmp_path):
    return compile_model(Models(tmp_path).ini("hiero"), tmp_path / "compiled")


def test_two_links_into_one_gap_swap_nothing(ini):
    expected = Decoder(ini).translate(TEXT)[0]
    table = map_table(path := ini.with_name("TranslationModel0.table"))
    doubled = table.links.values.repeat(2, axis=0)
    doubled[1::2, 0] += 1
    save_table(table._replace(links=Ragged(doubled, 2 * table.links.starts)), path)
    assert Decoder(ini).nbest(TEXT[0], 50)[0].text == expected


def test_a_gap_in_the_translation_of_plain_words_is_refused(ini):
    table = map_table(path := ini.with_name("TranslationModel0.table"))
    table.words.values[:] = table.spellings.values.tobytes().split().index(b"[X][X]")
    save_table(table, path)
    with pytest.raises(FormatError, match="sides do not fit"):
        Decoder(ini).translate(["Anna"])
