import gzip
import random
import struct

import kenlm
import numpy as np
import pytest

from iwsltmt.core.errors import FormatError
from iwsltmt.lm.model import binarize_model, load_model, save_model
from iwsltmt.lm.perplexity import score_lines
from iwsltmt.lm.train import LmSettings, train_lm

ARPA = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-2\t<unk>\t0
-99\t<s>\t-0.5
-1\t</s>
-0.5\ta\t-0.25
-0.75\tb\t0

\\2-grams:
-0.125\t<s> a
-0.25\ta b
-0.375\tb </s>

\\end\\
"""
LINES, SCORES = ["a b", "b x a"], [-0.75, -5]


def scores(lm, lines=LINES):
    return np.concatenate([block.scores for block in score_lines(lm, lines)]).tolist()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="model"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def binary(saved, tmp_path):
    binarize_model(saved(ARPA), tmp_path / "lm.bin")
    return (tmp_path / "lm.bin").read_bytes()


@pytest.mark.parametrize(
    "content",
    [
        ARPA,
        "\n\n" + ARPA.replace("ngram 1=5", "ngram  1=     5").replace("-99", "-3.5"),  # IRSTLM.
        "A title, as SRILM allows\n# and a comment\n" + ARPA,
        "\ufeff" + ARPA.replace("\n", " \r\n").rstrip(),
        ARPA.replace("\t", "  ").replace("\n\n", "\n"),
        ARPA.replace("<unk>", "<UNK>"),
        ARPA.replace("-99", "-inf").replace("-0.125", "-1.25E-1"),
        ARPA.replace("a b\n", "a b\t0\n\n"),
        gzip.compress(ARPA.encode(), mtime=0),
    ],
    ids=range(9),
)
def test_dialects_load(saved, content):
    assert scores(saved(content)) == SCORES


def test_a_model_without_unknown_word_gives_it_kenlms_score(saved, tmp_path):
    binarize_model(saved(ARPA.replace("-2\t<unk>\t0\n", "").replace("1=5", "1=4")), tmp_path / "b")
    assert scores(tmp_path / "b") == [-0.75, -103]
    assert kenlm.Model(str(tmp_path / "b")).score(LINES[1]) == -103


def test_irstlms_positive_probability_becomes_zero(saved, caplog):
    assert scores(saved(ARPA.replace("-0.125", "1.2e-07")))[0] == -0.625
    assert "model:13: expected a log probability of at most 0" in caplog.text


@pytest.mark.parametrize("share", [0.1, 0.5, 0.98])
def test_missing_suffixes_and_prefixes_change_no_score(random_text, plain_model, tmp_path, share):
    text, arpa, generator = random_text(200), tmp_path / "lm.arpa", random.Random(0)
    train_lm(text, LmSettings(5), arpa=arpa)
    kept = [[] for _ in range(5)]
    for ngram, (probability, backoff) in plain_model(arpa).entries.items():
        if len(ngram) in (1, 5) or generator.random() > share:
            kept[len(ngram) - 1].append(f"{probability}\t{' '.join(ngram)}\t{backoff}\n")
    counts = [f"ngram {n}={len(lines)}\n" for n, lines in enumerate(kept, 1)]
    sections = [f"\n\\{n}-grams:\n{''.join(lines)}" for n, lines in enumerate(kept, 1)]
    arpa.write_text("".join(["\\data\\\n", *counts, *sections, "\\end\\\n"]))
    test = text + random_text(100, seed=1)
    expected = pytest.approx(list(map(plain_model(arpa).score_line, test)), abs=1e-4)
    assert scores(arpa, test) == expected
    save_model(load_model(arpa), tmp_path / "lm.bin")
    assert list(map(kenlm.Model(str(tmp_path / "lm.bin")).score, test)) == expected


def test_arpa_loads_into_the_cells_of_build_binary(moses_small):
    ours, theirs = load_model(moses_small / "lm.arpa"), load_model(moses_small / "lm.probing")
    begin_mark = ours.first[1] + 2  # KenLM leaves the sign of this 0 as the file has it.
    assert np.flatnonzero(ours.cells != theirs.cells).tolist() == [begin_mark]
    assert ours.spellings.tobytes() == theirs.spellings.tobytes()


@pytest.mark.parametrize("name", ["again.bin", "again.bin.gz"])
def test_a_saved_model_is_the_same(saved, binary, tmp_path, name):
    save_model(load_model(saved(binary)), tmp_path / name)
    model = load_model(tmp_path / name)
    assert model.cells.tobytes() + model.spellings.tobytes() == binary
    assert scores(model) == SCORES


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (ARPA, "", "found no .data. line"),
        (ARPA, "some text\n", "found no .data. line"),
        ("\\data", "iARPA\n\n\\data", ":1: .*iARPA.*compile-lm"),
        (ARPA, "blmt 3 10\0", "binary of IRSTLM.*compile-lm"),
        ("ngram 2=3", "ngram 3=3", ":3: expected ngram 2=COUNT"),
        ("ngram 2=3", "ngram 2=2", ":17: the header promises 2 2-grams, but 3"),
        ("ngram 1=5", "ngram 1=6", ":12: the header promises 6 1-grams, but 5"),
        ("ngram 2=3", "ngram 2=3000000000", "too small for the 3000000005 n-grams"),
        ("2=3\n", "2=3\n" + "".join(f"ngram {n}=0\n" for n in range(3, 12)), "found order 11"),
        ("\\2-grams:", "\\3-grams:", r":12: expected \\2-grams:"),
        ("\\end\\\n", "", "cut short"),
        ("\\end\\\n", "\\end\\\n" + ARPA, ":18: expected nothing after"),
        ("-0.25\ta b", "-0.25\ta", ":14: expected a log probability, a 2-gram"),
        ("-0.25\ta b", "-0.25\ta b a", ":14: expected a log probability, a 2-gram"),
        ("-0.25\ta b", "-0,25\ta b", ":14: expected a log probability"),
        ("-0.25\ta b", "nan\ta b", ":14: expected a log probability"),
        ("-0.25\ta b", "0.25\ta b", ":14: expected a log probability of at most 0"),
        ("-0.25\ta b", "-0.25\ta b\t-1", ":14: expected no backoff"),
        ("-0.25\ta b", "-0.25\ta c", ":14: the word 'c' is not among the 1-grams"),
        ("-0.25\ta b", "-0.25\t<s> a", "the 2-gram '<s> a' is listed twice"),
        ("-2\t<unk>", "-2\ta", "the 1-gram 'a' is listed twice"),
        ("</s>", "c", "expected <s> and </s>"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_damaged_arpa_files_are_refused(saved, old, new, message):
    with pytest.raises(FormatError, match=message):
        load_model(saved(ARPA.replace(old, new)))


def test_every_file_that_is_cut_short_is_refused(saved, binary):
    for content in (ARPA.rstrip().encode(), gzip.compress(ARPA.encode()), binary):
        for length in range(len(content)):
            with pytest.raises(FormatError):
                load_model(saved(content[:length]))


def test_a_damaged_binary_is_refused_or_stays_in_bounds(saved, binary):
    refused = 0
    for position in range(len(binary)):
        path = saved(binary[:position] + b"\xfe" + binary[position + 1 :])
        try:
            assert len(scores(load_model(path))) == len(LINES)
        except FormatError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(("kind", "name"), [(1, "rest costs"), (2, "trie"), (5, "trie")])
def test_other_kenlm_binaries_are_refused_by_name(saved, binary, kind, name):
    binary = binary.replace(b"crc", bytes(3))  # As KenLM leaves it.
    with pytest.raises(FormatError, match=f"{name}; use the ARPA file.*--from-arpa"):
        load_model(saved(binary[:96] + struct.pack("<I", kind) + binary[100:]))


@pytest.mark.parametrize(
    "number",
    ["-1.2", "-0.00000001", "-9.99999999", "-3.123456789", "-12.5", "-1.5e-1", "-1.", "-.25"],
)
def test_a_log_probability_is_read_as_python_reads_it(saved, number):
    arpa = f"\\data\\\nngram 1=3\n\\1-grams:\n{number} <unk>\n-1 <s>\n-1 </s>\n\\end\\\n"
    model = load_model(saved(arpa.encode()))
    assert model.values[model.first[1]] == np.float32(float(number))
