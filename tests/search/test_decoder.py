import math

import kenlm
import numpy as np
import pytest

from iwsltmt import Decoder, UserError, compile_model
from iwsltmt.lm.model import load_model
from iwsltmt.lm.train import LmSettings, train_lm
from iwsltmt.search.settings import DEFAULT_BEAM, parse_settings, split_flags
from iwsltmt.search.source import MAX_WORDS


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def add_feature(ini, line, weights):
    ini.write_text(f"{ini.read_text()}[feature]\n{line}\n[weight]\n{weights}\n")


def test_every_line_gets_a_line(ini):
    lines = ["la casa rossa", "", "  ", "Roma", "NULL a\xa0b", "la\rcasa\u2028"]
    expected = ["the red house", "", "", "Roma", "NULL c\xa0d", "the casa\u2028"]
    assert Decoder(ini).translate(lines) == expected
    assert Decoder(ini).translate([]) == []
    assert Decoder(ini).translate([""]) == [""]


def test_candidates_have_links_and_named_features(ini):
    best = Decoder(ini).nbest("la casa rossa", 2)[0]
    assert (best.text, best.links) == ("the red house", [(0, 0), (1, 2), (2, 1)])
    assert best.features["TranslationModel0"] == pytest.approx([math.log(0.9)] * 4)


def test_dropping_unknown_words_keeps_numbers(ini):
    assert Decoder(ini, drop_unknown=True, dl=0).translate(["la xx casa 3a", "xx"]) == [
        "the house 3a",
        "",
    ]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("ignore", {"house red", "home red", "red house"}),
        ("inclusive", {"house red", "home red", "red house", "hut red", "shed red"}),
        ("exclusive", {"hut red", "shed red"}),
        ("constraint", {"hut red", "shed red"}),
    ],
)
def test_markup_modes(ini, mode, expected):
    line = '<n translation="hut||shed" prob="0.6||0.4">casa</n> rossa'
    found = {c.text for c in Decoder(ini, xml_input=mode, dl=0).nbest(line, 20)}
    assert found == expected


def test_a_constraint_keeps_phrases_that_agree_with_it(ini):
    found = Decoder(ini, xml_input="constraint", dl=0).nbest(
        '<n english="house">casa</n> rossa', 20
    )
    assert {c.text for c in found} == {"house red", "red house"}


def test_monotone_at_punctuation(ini):
    def orders(**settings):
        return {c.text for c in Decoder(ini, **settings).nbest("x y , z", 50)}

    assert len(orders()) == 24
    assert orders(monotone_at_punctuation=True) == {"x y , z", "y x , z"}


@pytest.mark.parametrize(
    ("mapping", "expected"), [("1 T 1", {"house", "home", "hut"}), ("0 T 1", {"home"})]
)
def test_two_tables_are_pooled_or_intersected(ini, mapping, expected):
    (ini.parent / "more").write_text("casa ||| hut ||| 0.5\ncasa ||| home ||| 0.25\n")
    add_feature(ini, "PhraseDictionaryMemory name=More num-features=1 path=more", "More= 1")
    edit(ini, "0 T 0", f"0 T 0\n{mapping}")
    found = {c.text: c.features for c in Decoder(ini).nbest("casa", 9)}
    assert found.keys() == expected
    assert found["home"]["TranslationModel0"][0] + found["home"]["More"][0] == pytest.approx(
        math.log(0.2 * 0.25) if mapping == "0 T 1" else math.log(0.2)
    )


def test_two_language_models_add_up(ini):
    one = Decoder(ini).nbest("la casa rossa", 9)
    add_feature(ini, "KENLM name=LM1 path=lm", "LM1= 0.2")
    two = Decoder(ini, weight_overwrite="LM0= 0.3").nbest("la casa rossa", 9)
    assert [c.score for c in two] == pytest.approx([c.score for c in one], abs=1e-4)
    assert two[0].features["LM1"] == one[0].features["LM0"]


@pytest.mark.parametrize("order", [0, 1, 7, 10])
def test_language_models_of_any_order_or_none(ini, order):
    if order:
        train_lm(["the red house " * 5, "home"], LmSettings(order=order), arpa=ini.parent / "lm")
    else:
        ini.write_text(
            "".join(line for line in ini.read_text().splitlines(True) if "LM0" not in line)
        )
    decoder = Decoder(ini)
    for candidate in decoder.nbest("la casa rossa " * 5, 20):
        values = np.concatenate(list(candidate.features.values()))
        assert candidate.score == pytest.approx(values @ decoder.features.weights, abs=1e-3)


def test_the_table_limit_follows_the_weights(ini):
    def survivor(weights):
        settings = {
            "feature_overwrite": "TranslationModel0 table-limit=1",
            "weight_overwrite": weights,
        }
        return [c.text for c in Decoder(ini, **settings).nbest("casa", 5)]

    assert survivor("TranslationModel0= x x x 1") == ["house"]
    assert survivor("TranslationModel0= -1 -1 -1 -1") == ["home"]


def test_long_lines_and_their_limits(ini):
    decoder = Decoder(ini, beam_size=5)
    assert decoder.translate(["la casa rossa " * 6000]) == [" ".join(["the red house"] * 6000)]
    with pytest.raises(UserError, match=f"<text>:2: the line has {MAX_WORDS + 1} words"):
        decoder.translate(["la", "la " * (MAX_WORDS + 1)])
    free = Decoder(ini, beam_size=5, distortion_limit=-1)
    assert free.translate(["la casa " * 50]) == [" ".join(["the house"] * 50)]
    with pytest.raises(UserError, match="too many to reorder so freely"):
        free.translate(["la " * 501])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("la a|b", r"the token 'a\|b'.*prepare"),
        ('<n translation="a|b">la</n>', r"the token 'a\|b'"),
        ("a < b", "expected a tag.*prepare"),
        ("<zone> la", "<zone> is never closed"),
        ("<a> <b> la </a> </b>", "</a> does not close"),
        ('<n translation="a||b" prob="1">la</n>', "expected 2 probabilities"),
        ('<n translation="a" span="1-4"/> la', "a span lies outside"),
        ('<n translation="a"/> la', "<n> has a translation but covers no word"),
        ("<zone>" * 101, "tags may be nested at most 100"),
    ],
)
def test_bad_input_is_refused_with_its_line(ini, line, message):
    with pytest.raises(UserError, match=f"<text>:2: {message}"):
        Decoder(ini, xml_input="inclusive").translate(["la", line])


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "moses.ini",
            "input-factor=0",
            "input-factor=0,1",
            "input-factor=0,1 is not supported.*factors",
        ),
        (
            "moses.ini",
            "PhraseDictionaryMemory",
            "PhraseDictionaryCompact",
            "Compact is not supported; use the text",
        ),
        ("moses.ini", "KENLM", "SRILM", "SRILM is not supported; use the model's ARPA"),
        ("moses.ini", "wbe-msd", "hier-mslr", "type=hier-mslr.* is not supported"),
        ("moses.ini", "[mapping]", "[search-algorithm]\n3\n[mapping]", "is for the phrase decoder"),
        (
            "moses.ini",
            "[mapping]",
            "[placeholder-factor]\n1\n[mapping]",
            r"\[placeholder-factor\] is not",
        ),
        ("moses.ini", "[mapping]", "[ttable-file]\n0 0 0 5 x\n[mapping]", "before Moses 2"),
        ("moses.ini", "0 T 0", "0 G 0", "generation is not supported"),
        ("moses.ini", "path=lm", "path=gone", r"moses.ini:\d+: LM0: there is no file"),
        ("moses.ini", "LM0= 0.5", "LM0= 0.5 1", "expected 1 weights"),
        ("moses.ini", "LM0= 0.5", "LM0= 0,5", "expected weights such as"),
        ("moses.ini", "LM0= 0.5", "LM9= 0.5", "unexpected weights for LM9"),
        ("phrases", "1 1 1 1 ||| 0-0", "1 1 1 1 2.718 ||| 0-0", "phrases:4: expected 4 scores"),
        (
            "phrases",
            "1 1 1 1 ||| 0-0",
            "1 1 1 -1 ||| 0-0",
            "phrases:4: expected a probability, found '-1'",
        ),
        ("phrases", "1 1 1 1 ||| 0-0", "1 1 1 1 ||| 0-1", "phrases:4: expected a link"),
        ("phrases", "la ||| the |||", "la ||| the", r"phrases:4: expected"),
        ("phrases", "la |||", "la|DET |||", "phrases:4: .* has factors"),
        ("phrases", "la |||", "la [X] |||", "phrases:4: .*non-terminal"),
    ],
)
def test_what_we_lack_or_cannot_read_is_refused_by_name(ini, file, old, new, message):
    edit(ini.parent / file, old, new)
    with pytest.raises(UserError, match=message):
        Decoder(ini)


@pytest.mark.parametrize("file", ["moses.ini", "phrases", "reordering", "lm"])
def test_files_as_windows_saves_them_give_the_same_result(ini, file):
    expected = Decoder(ini).nbest("la casa rossa", 9)
    path = ini.parent / file
    path.write_bytes(("\ufeff" + path.read_text().strip().replace("\n", "\r\n")).encode())
    assert Decoder(ini).nbest("la casa rossa", 9) == expected


def test_a_compiled_folder_moves_and_never_replaces_its_source(ini, tmp_path):
    expected = Decoder(ini).nbest("la casa rossa", 9)
    with pytest.raises(UserError, match="would be overwritten"):
        compile_model(ini, tmp_path)
    moved = compile_model(ini, tmp_path / "compiled").parent.rename(tmp_path / "moved # here")
    for name in ("phrases", "reordering", "lm"):
        (tmp_path / name).unlink()
    assert Decoder(moved / "moses.ini").nbest("la casa rossa", 9) == expected


def test_no_damage_to_a_compiled_table_leads_out_of_bounds(ini, tmp_path):
    compiled = compile_model(ini, tmp_path / "compiled")
    table = compiled.parent / "TranslationModel0.table"
    whole, refused = table.read_bytes(), 0
    for position in range(0, len(whole), 7):
        table.write_bytes(whole[:position] + b"\xff" + whole[position + 1 :])
        try:
            Decoder(compiled).translate(["la casa rossa NULL a\xa0b"])
        except UserError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize(
    ("flags", "beam"),
    [
        ("", DEFAULT_BEAM),
        ("-s 100", 110),
        ("--search-algorithm 0", 210),
        ("-search-algorithm 1 -cbp 400 -s 5000", 50),
        ("-s 100 -beam-size=7", 7),
    ],
)
def test_moses_search_settings_map_onto_the_beam(flags, beam):
    assert parse_settings(split_flags(flags.split()), "-{}").beam == beam


def test_a_compiled_language_model_is_emptier_and_kenlm_scores_it_alike(ini, tmp_path):
    once = compile_model(ini, tmp_path / "once")
    twice = compile_model(once, tmp_path / "twice")
    given, compiled = tmp_path / "lm", once.parent / "LM0.probing"
    assert (load_model(compiled).buckets[2:] > load_model(given).buckets[2:]).all()
    assert (twice.parent / compiled.name).read_bytes() == compiled.read_bytes()
    for text in "the red house", "house the unseen red":
        found, wanted = (list(kenlm.Model(str(lm)).full_scores(text)) for lm in (compiled, given))
        assert found == wanted
