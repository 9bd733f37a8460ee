"""Inputs that once crashed a reader, hung it, or were misread. Each stands for its kind."""

import subprocess
import sys
import tracemalloc

import pytest

from iwsltmt import (
    Decoder,
    FormatError,
    LatticeSet,
    UserError,
    binarize_model,
    perplexity,
    read_nbest,
)
from iwsltmt.formats.arpa import LOG_ZERO, ArpaReader
from iwsltmt.formats.styling import parse_styling, text_of
from iwsltmt.formats.table import map_table, save_table
from iwsltmt.formats.table_reader import read_table
from iwsltmt.formats.text import read_lines
from tests.fuzz.models import TEXT, Models
from tests.fuzz.uses import decode, resealed

ARPA = "\\data\\\nngram 1=2\nngram 2=0\n\\1-grams:\n-1 <s> {}\n-1 </s>\n\\2-grams:\n\\end\\"


def slf(*words):
    nodes = [f"I={node}" for node in range(len(words) + 1)]
    return nodes + [f"J={at} S={at} E={at + 1} W={word}" for at, word in enumerate(words)]


def test_an_empty_word_in_slf_takes_no_other_word_with_it():
    words = [f"w{number}" for number in range(200)]
    for word in words:
        assert LatticeSet.read(slf("", word), "slf").best_paths() == [word]


def test_a_logarithm_that_would_overflow_is_that_of_zero_or_is_refused(tmp_path):
    (tmp_path / "low").write_text(ARPA.format("-3e37"))
    assert next(ArpaReader(tmp_path / "low").blocks()).backoffs[0] == LOG_ZERO
    (tmp_path / "high").write_text(ARPA.format("3e37"))
    with pytest.raises(FormatError, match=":5: expected a log probability"):
        next(ArpaReader(tmp_path / "high").blocks())


def test_a_subtitle_may_hold_a_reference_of_endless_digits():
    text = f"&#{'9' * 5000};"
    assert text_of(parse_styling(text, is_webvtt=True)) == f"{text}\n"


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (lambda: read_table(["a ||| b ||| 1e999"], 1, True), ":1: expected a probability"),
        (lambda: read_nbest(["0 ||| a ||| f= 1e25 ||| 0"]), ":1: expected finite numbers"),
        (lambda: LatticeSet.read(["I=0", "I=0", "J=0 S=0 E=1"], "slf"), ":2: I=0 is on an earlier"),
    ],
)
def test_what_would_be_misread_is_refused(read, message):
    with pytest.raises(FormatError, match=message):
        read()


def test_two_lines_that_end_in_cr_are_not_taken_for_one(tmp_path):
    (tmp_path / "text").write_bytes(b"a\rb\r")
    with pytest.raises(FormatError, match="CR alone"):
        list(read_lines(tmp_path / "text"))


def test_large_logs_are_written_as_probabilities_that_we_read():
    written = LatticeSet.read(["((('a',99,1),('b',-1,1),),)"]).to_plf()
    assert LatticeSet.read([written]).best_paths() == ["a"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("path=", f"path={'a' * 5000}", "no file"), ("0 T 0", f"0 T {'9' * 5000}", "PATH T TABLE")],
    ids=["path", "mapping"],
)
def test_endless_values_in_an_ini_are_refused(tmp_path, old, new, message):
    ini = Models(tmp_path).ini("phrases")
    ini.write_text(ini.read_text().replace(old, new))
    with pytest.raises(FormatError, match=message):
        Decoder(ini)


@pytest.mark.parametrize("name", ["TranslationModel0", "LexicalReordering0"])
def test_a_score_that_is_no_number_loses_no_line(tmp_path, name):
    ini = Models(tmp_path).compiled
    table = map_table(path := ini.with_name(f"{name}.table"))
    save_table(table._replace(scores=table.scores * float("nan")), path)
    with pytest.raises(FormatError, match="an impossible score"):
        Decoder(ini).translate(TEXT)


@pytest.mark.parametrize("new", [b'",f4"', b'"O"', b"[[]]"])
def test_a_header_that_rots_after_its_check_is_refused(tmp_path, new):
    ini = Models(tmp_path).compiled
    table = ini.with_name("TranslationModel0.table")
    table.write_bytes(table.read_bytes().replace(b'"<f4"', new.ljust(5)))
    with pytest.raises(FormatError, match="damaged"):
        resealed(ini, "TranslationModel0", table)


def test_spellings_whose_lengths_wrap_round_are_refused(tmp_path):
    path = Models(tmp_path).compiled.with_name("TranslationModel0.table")
    table = map_table(path)
    table.spellings.starts[1:4] = 2**62 + 9, -(2**63) + 9, -(2**62)
    save_table(table, path)
    with pytest.raises(FormatError, match="do not fit together"):
        map_table(path)


def test_many_ways_to_one_string_enlarge_only_the_room_for_paths(tmp_path):
    decoder = Decoder(Models(tmp_path).ini("phrases"), threads=1)
    decode(decoder)
    tracemalloc.start()
    decode(decoder, ["casa " * 1000])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200e6


def test_a_byte_order_mark_is_no_word_of_a_lattice():
    networks = LatticeSet.read(["0 |||\ufeff a ||| -1"], "nbest").confusion_networks()
    assert LatticeSet.read(networks.to_confusion().splitlines()).best_paths() == ["a"]


def test_a_model_that_lists_unk_again_and_again_can_be_saved_and_read(tmp_path):
    lines = ["\\data\\", "ngram 1=6", "\\1-grams:", "-1 <s>", "-1 </s>", *["-2 <unk>"] * 4]
    (tmp_path / "arpa").write_text("\n".join([*lines, "\\end\\"]))
    binarize_model(tmp_path / "arpa", tmp_path / "lm.gz")
    assert perplexity(tmp_path / "lm.gz", ["a"]).log_probability == -3


def test_a_pruned_model_with_extreme_weights_can_be_saved_and_read(tmp_path):
    lines = ["\\data\\", "ngram 1=3", "ngram 2=0", "ngram 3=1", "\\1-grams:"]
    lines += [f"-1e6 {word} -1e6" for word in ("<s>", "</s>", "a")]
    lines += ["\\2-grams:", "\\3-grams:", "-1 <s> a </s>", "\\end\\"]
    (tmp_path / "arpa").write_text("\n".join(lines))
    binarize_model(tmp_path / "arpa", tmp_path / "lm.gz")
    assert perplexity(tmp_path / "lm.gz", ["a"]).log_probability == -2_000_001


def test_a_message_is_one_short_line_whatever_it_quotes():
    assert str(UserError("found \x1b[2J\r\u2028")) == r"found \x1b[2J\r\u2028"
    message = str(FormatError("file", 3, f"found {'x' * 10**6}; remove it"))
    assert len(message) < 1000
    assert message.startswith("file:3: found x") and message.endswith("x; remove it")


LONG_INPUTS = r"""
import contextlib, iwsltmt
from iwsltmt.formats import mteval, name_lists, senseval, slf, subtitles, text
n = 300_000
for read, lines in [
    (mteval.read_sets, ['<doc docid="1"><seg id="1">' + "<![CDATA[" * n + "</seg></doc>"]),
    (senseval.read_sample, [f"<lexelt {'a' * n}><instance>"]),
    (iwsltmt.LatticeSet.read, ["J=0 S=0 E=1 W=a"] * 100),
    (name_lists.read_names, [f"a b [A] /{'(' * n}/"]),
    (lambda lines: subtitles.parse_subtitles(lines, ""), ["1:" + "1" * n]),
    (lambda lines: slf.whole_lattices([text.block_of(lines)]), ["J=0", " " * n + "x"]),
]:
    with contextlib.suppress(iwsltmt.UserError):
        list(read(lines))
"""


def test_no_pattern_backtracks_without_end():
    """Each of these took minutes or more."""
    command = ["sh", "-c", 'ulimit -t 20; exec "$0" -c "$1"', sys.executable, LONG_INPUTS]
    subprocess.run(command, check=True)
