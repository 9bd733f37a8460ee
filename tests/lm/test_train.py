import math
import os
import tracemalloc
from collections import Counter, defaultdict

import kenlm
import numpy as np
import pytest

from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.lm.model import load_model
from iwsltmt.lm.perplexity import score_lines
from iwsltmt.lm.train import LmSettings, train_lm


def slow_discounts(counts):
    seen = Counter(counts)
    if seen[1] and seen[2] and seen[3]:
        scale = seen[1] / (seen[1] + 2 * seen[2])
        discounts = [c - (c + 1) * scale * seen[c + 1] / seen[c] for c in (1, 2, 3)]
        if min(discounts) > 0:
            return [0, *discounts]
    return [0, 0.5, 1, 1.5]


def slow_kneser_ney(lines, order, prune=(0,), allowed=None, adjust=True):
    """Return each n-gram's log probability and backoff, from the definition."""
    raw = Counter({("<unk>",): 0})
    for line in lines:
        words = ("<s>", *line.split(), "</s>")
        for end in range(2, len(words) + 1):
            raw.update(words[begin:end] for begin in range(max(end - order, 0), end))
    preceded = Counter(ngram[1:] for ngram in raw)
    adjusted = {g: raw[g] if len(g) == order or g[0] == "<s>" else preceded[g] for g in raw}
    adjusted = adjusted if adjust else raw
    kept = {("<unk>",), ("</s>",)} | {
        ngram
        for ngram in raw
        if raw[ngram] > prune[min(len(ngram), len(prune)) - 1]
        and (allowed is None or set(ngram) <= {"<s>", "</s>", *allowed})
    }
    probabilities, backoffs = {(): 1 / sum(len(ngram) == 1 for ngram in kept)}, {}
    for length in range(1, order + 1):
        counts = {ngram: count for ngram, count in adjusted.items() if len(ngram) == length}
        discounts = slow_discounts(counts.values())
        own = {g: c - discounts[min(c, 3)] for g, c in counts.items() if g in kept}
        totals, spent = defaultdict(float), defaultdict(float)
        for ngram, count in counts.items():
            totals[ngram[:-1]] += count
            spent[ngram[:-1]] += own.get(ngram, 0)
        backoffs |= {context: 1 - spent[context] / total for context, total in totals.items()}
        for ngram, count in own.items():
            lower = backoffs[ngram[:-1]] * probabilities[ngram[1:]]
            probabilities[ngram] = count / totals[ngram[:-1]] + lower
    probabilities["<s>",] = 1
    return {
        g: (math.log10(p), math.log10(backoffs.get(g, 1))) for g, p in probabilities.items() if g
    }


def assert_close(found, expected, tolerance):
    assert found.keys() == expected.keys()
    values = np.array([(found[ngram], expected[ngram]) for ngram in expected])
    assert np.abs(values[:, 0] - values[:, 1]).max() < tolerance


def scores(lm, lines):
    return np.concatenate([block.scores for block in score_lines(lm, lines)]).tolist()


@pytest.fixture
def train(tmp_path, plain_model):
    """Return a function that trains lm.arpa and lm.bin, and reads the first."""

    def train_and_read(text, order=3, **settings):
        arpa, binary = tmp_path / "lm.arpa", tmp_path / "lm.bin"
        train_lm(text, LmSettings(order, **settings), arpa=arpa, binary=binary)
        return plain_model(arpa)

    return train_and_read


@pytest.mark.parametrize(
    ("order", "prune"),
    [(n, (0,)) for n in range(1, 11)] + [(1, (3,)), (3, (0, 0, 1)), (4, (2, 2, 3)), (3, (999,))],
)
def test_model_equals_the_definition_in_both_formats(train, random_text, tmp_path, order, prune):
    text, test = random_text(300, 200), random_text(40, 220, seed=1) + random_text(20, 200)
    model = train(text, order, prune=prune)
    assert_close(model.entries, slow_kneser_ney(text, order, prune), 2e-6)
    found = scores(tmp_path / "lm.bin", test)
    assert found == pytest.approx([model.score_line(line) for line in test], abs=1e-4)
    assert found == scores(tmp_path / "lm.arpa", test)


@pytest.mark.parametrize("prune", [(0,), (0, 1)])
def test_shift_beta_is_kneser_ney_with_raw_counts(train, random_text, prune):
    text = random_text(300, 200)
    model = train(text, 4, prune=prune, smoothing="shift-beta")
    assert_close(model.entries, slow_kneser_ney(text, 4, prune, adjust=False), 2e-6)


def test_witten_bell_gives_the_values_worked_on_paper(train):
    model = train(["a b", "a a", "a b"], 2, smoothing="witten-bell")
    unigram = {"a": 4, "b": 2, "</s>": 3, "<unk>": 0}  # Nine tokens of three kinds.
    unigram = {word: (count + 3 / 4) / (9 + 3) for word, count in unigram.items()}
    for word, count in {"a": 1, "b": 2, "</s>": 1, "<unk>": 0}.items():
        assert 10 ** model.score((word,)) == pytest.approx(unigram[word], rel=1e-5)
        expected = (count + 3 * unigram[word]) / (4 + 3)
        assert 10 ** model.score(("a", word)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"smoothing": "shift-beta"},
        {"smoothing": "witten-bell", "prune": (0, 1), "vocab": ["w0 w1", "w5 absent"]},
        {"prune": (1, 1, 2)},
        {"limit_vocab_file": ["w0 w1", "w5 absent"]},
        {"vocab": ["w0 w1", "w5 absent"], "prune": (500,)},
        {"vocab": ["w0 w1", "w5 absent"], "interpolate_unigrams": False},
    ],
)
def test_probabilities_sum_to_one_and_kenlm_agrees(train, random_text, tmp_path, settings):
    model = train(random_text(100), **settings)
    for context in [(), *(ngram for ngram in model.entries if len(ngram) < 3)]:
        total = sum(10 ** model.score((*context, w)) for w in model.words if w != "<s>")
        assert total == pytest.approx(1, abs=1e-5)
    test = random_text(50, 40, seed=1)
    from_binary, from_arpa = (kenlm.Model(str(tmp_path / name)) for name in ("lm.bin", "lm.arpa"))
    found = [list(from_binary.full_scores(line)) for line in test]
    assert found == [list(from_arpa.full_scores(line)) for line in test]
    assert list(map(from_binary.score, test)) == pytest.approx(scores(tmp_path / "lm.bin", test))


@pytest.mark.parametrize("seed", range(12))
def test_trained_binary_holds_the_buckets_of_its_arpa_file(train, random_text, tmp_path, seed):
    """So the flags agree. Tables this small often wrap around, which scoring then checks."""
    text = random_text(4 + 5 * seed, seed=seed)
    train(text, 4, prune=(0, 0, seed % 2))
    trained, loaded = load_model(tmp_path / "lm.bin"), load_model(tmp_path / "lm.arpa")
    for section, width in enumerate([3, 2, 4, 4, 3]):
        one, other = (
            sorted(m.cells[m.first[section] : m.first[section + 1]].reshape(-1, width).tolist())
            for m in (trained, loaded)
        )
        assert one == other
    assert trained.spellings.tobytes() == loaded.spellings.tobytes()
    assert scores(trained, text) == scores(loaded, text)


@pytest.mark.parametrize(("name", "prune"), [("lm.arpa", (0,)), ("lm.pruned.arpa", (0, 0, 1))])
def test_model_equals_lmplz(train, plain_model, moses_small, name, prune):
    found, expected = (
        train(moses_small / "corpus.en", 4, prune=prune),
        plain_model(moses_small / name),
    )
    assert list(found.entries) == list(expected.entries)
    assert_close(found.entries, expected.entries, 1e-5)


def test_bytes_depend_on_neither_memory_nor_threads(random_text, tmp_path):
    text, results = random_text(15000, 3000), []
    for memory, threads in [(1 << 30, 1), (1 << 20, 3), (1 << 14, 2)]:
        arpa, binary = tmp_path / "lm.arpa", tmp_path / "lm.bin"
        train_lm(text, LmSettings(5), arpa=arpa, binary=binary, memory=memory, threads=threads)
        results.append((arpa.read_bytes(), binary.read_bytes()))
    assert results[0] == results[1] == results[2]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lm.arpa", "lm.bin"]
    assert scores(binary, text) == scores(arpa, text)


def test_memory_does_not_grow_with_the_text(tmp_path):
    def peak_megabytes(lines):
        sentences = np.random.default_rng(0).integers(1000, size=(lines, 20))
        np.savetxt(tmp_path / "text", sentences, "%d")
        tracemalloc.start()
        outputs = {"arpa": os.devnull, "binary": os.devnull, "scratch": tmp_path}
        train_lm(tmp_path / "text", LmSettings(4), memory=1 << 22, threads=1, **outputs)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak / 2**20

    train_lm(["compile first"], arpa=os.devnull, binary=os.devnull)
    assert peak_megabytes(75_000) < peak_megabytes(30_000) + 2


def test_limited_vocabulary_prunes_other_words(train, random_text):
    text, allowed = random_text(200), ["w0", "w2", "w3", "absent"]
    model = train(text, limit_vocab_file=allowed)
    assert_close(model.entries, slow_kneser_ney(text, 3, allowed=allowed), 2e-6)


def test_fixed_vocabulary_trains_other_words_as_unknown(train):
    model = train(["a b x", "a <unk> y", "<UNK> b"], vocab=["b a", "unseen <s> <UNK>"])
    assert model.words == ["<unk>", "<s>", "</s>", "b", "a", "unseen"]
    assert ("a", "<unk>", "<unk>") in model.entries
    masked = ["a b <unk>", "a <unk> <unk>", "<unk> b"]
    assert_close(train(masked, vocab=["a b"]).entries, slow_kneser_ney(masked, 3), 2e-6)


def test_unknown_word_gets_its_share_of_the_discounted_mass(train, random_text):
    text = random_text(100)
    whole = train(text, interpolate_unigrams=False).score(("<unk>",))
    assert train(text, vocab_pad=1000).score(("<unk>",)) == pytest.approx(whole - 3, abs=1e-5)


@pytest.mark.parametrize(
    "text", [["a"], ["a b c", "b a"] * 50, [" ".join("the_cat_sat_on_the_mat")] * 3 + ["a t"]]
)
def test_tiny_duplicated_and_character_text_falls_back(train, caplog, text):
    assert_close(train(text, 5).entries, slow_kneser_ney(text, 5), 2e-6)
    assert "2-gram discounts cannot be estimated" in caplog.text


def test_only_the_failing_order_falls_back(train, random_text, caplog):
    text = random_text(400, 300) * 2
    usual, other = train(text, 2), train(text, 2, discount_fallback=(0.9,))
    assert ["2-gram" in message for message in caplog.messages] == [True, True]
    assert usual.score(("w0",)) == other.score(("w0",))
    assert usual.score(("w0", "w1")) != other.score(("w0", "w1"))


def test_odd_words_and_line_ends_are_ordinary(train, tmp_path):
    words = ["NULL", "1\u00a0000", "\\end\\", "-0.5", "|||", "é" * 40, "x" * 16, "a\u2028b"]
    (tmp_path / "text").write_bytes(("\ufeff" + "\r\n".join(words) + "\r\n\r\nNULL").encode())
    model = train(tmp_path / "text")
    assert model.words[3:] == words
    assert model.entries == train([*words, "", "NULL"]).entries
    assert scores(tmp_path / "lm.arpa", words) == scores(tmp_path / "lm.bin", words)


def test_a_very_long_line_trains(train):
    line = "a b c d e f g " * 20000
    assert_close(train([line]).entries, slow_kneser_ney([line], 3), 2e-6)


@pytest.mark.parametrize("symbol", ["<s>", "</s>", "<unk>", "<UNK>"])
def test_symbols_are_refused_or_skipped(train, symbol):
    text = ["a b", f"b {symbol} a", symbol]
    with pytest.raises(FormatError, match=f"<text>:2: the token '{symbol}'.*iwsltmt prepare"):
        train(text)
    assert train(text, skip_symbols=True).entries == train(["a b", "b a", ""]).entries


@pytest.mark.parametrize(("name", "kind"), [("lm.arpa", "an ARPA"), ("lm.bin", "a binary")])
def test_a_model_is_refused_as_text(train, tmp_path, name, kind):
    train(["a b"])
    with pytest.raises(FormatError, match=f"expected text, found {kind} language model"):
        train_lm(tmp_path / name, arpa=tmp_path / "other.arpa")


@pytest.mark.parametrize("text", [[], ["", " "]])
def test_failure_leaves_earlier_outputs_untouched(train, tmp_path, text):
    train(["a b"])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(FormatError, match="found no words"):
        train(text)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_output_may_not_replace_the_text(tmp_path):
    (tmp_path / "text").write_text("a b\n")
    with pytest.raises(UserError, match="named twice"):
        train_lm(tmp_path / "text", binary=tmp_path / "text")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"order": 0}, "1 to 10"),
        ({"order": 11}, "1 to 10"),
        ({"prune": (1, 0)}, "never decrease"),
        ({"prune": (-1,)}, "never decrease"),
        ({"order": 2, "prune": (0, 0, 1)}, "up to 2 counts"),
        ({"discount_fallback": (1.5,)}, "at most 1, 2 and 3"),
        ({"vocab": ["a"], "limit_vocab_file": ["a"]}, "only one of"),
        ({"vocab_pad": 9, "interpolate_unigrams": False}, "--vocab_pad"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(UserError, match=message):
        LmSettings(**settings)
