"""Each method against its definition."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iwsltmt import Aligner, Preparer
from iwsltmt.formats.corpus import read_corpus
from iwsltmt.lm.model import load_model
from iwsltmt.lm.perplexity import score_lines
from iwsltmt.lm.train import LmSettings, train_lm
from iwsltmt.select.contrast import Contrast
from iwsltmt.select.probabilistic import take_turns
from iwsltmt.select.selection import select_data

lines = st.lists(st.sampled_from("abcde"), min_size=1, max_size=7).map(" ".join)
texts = st.lists(lines, min_size=1, max_size=4)
pools = st.lists(lines, min_size=1, max_size=25)


def ngrams(*texts, order=3):
    found = Counter()
    for words in (line.split() for text in texts for line in text):
        for n in range(1, order + 1):
            found.update(tuple(words[i : i + n]) for i in range(len(words) - n + 1))
    return found


def rescoring(pool, counts, score, lowest):
    """Yield (line number, score) of the best line left, after scoring them all."""
    left = {number: ngrams([line]) for number, line in enumerate(pool, start=1)}
    while left:
        best, negated = max((score(left[n], pool[n - 1]), -n) for n in left)
        if best < lowest:
            return
        yield -negated, best
        counts.update(left.pop(-negated))


def rare_by_rescoring(pool, training, test, threshold):
    counts, wanted = ngrams(training), ngrams(test)

    def score(own, _):
        return sum(max(0, threshold - counts[ngram]) for ngram in own if ngram in wanted)

    return list(rescoring(pool, counts, score, 1))


def ranked(selection):
    return list(zip(selection.lines.tolist(), selection.scores.tolist(), strict=True))


@pytest.fixture(scope="module")
def tokens(sample):
    preparers = [Preparer(lang, lowercase=True, reversible=False) for lang in ("it", "en")]
    return {
        stem: [prepare(side) for prepare, side in zip(preparers, sides, strict=True)]
        for stem, sides in sample.items()
    }


@given(pools, texts, texts, texts, st.integers(1, 6))
def test_infrequent_equals_full_rescoring(pool, domain, earlier, test, threshold):
    found = select_data(
        "infrequent", (pool, pool), (domain, domain), test=test, threshold=threshold,
        after=(earlier, ["x"] * len(earlier)), threads=1,
    )  # fmt: skip
    assert ranked(found) == rare_by_rescoring(pool, domain + earlier, test, threshold)


def test_infrequent_equals_full_rescoring_on_real_text(tokens):
    pool, (test, _) = [side[:500] for side in tokens["train"]], tokens["test"]
    found = select_data("infrequent", pool, tokens["dev"], test=test[:80], dev=test[80:])
    assert ranked(found) == rare_by_rescoring(pool[0], tokens["dev"][0], test, 10)


def test_a_threshold_of_one_leaves_no_word_unknown_that_the_pool_has(sample, tokens):
    found = select_data(
        "infrequent", sample["train"], sample["dev"], test=sample["test"][0], threshold=1,
        source_lang="it",
    )  # fmt: skip
    pool, known = tokens["train"][0], ngrams(tokens["dev"][0], order=1).keys()
    needed = (ngrams(tokens["test"][0], order=1).keys() - known) & ngrams(pool, order=1).keys()
    assert len(needed) > 50
    assert needed <= ngrams([pool[line - 1] for line in found.lines], order=1).keys()


@given(pools, texts, st.booleans())
def test_feature_decay_equals_full_rescoring(pool, text, is_test):
    counts, wanted = Counter(), ngrams(text)

    def score(own, line):
        return sum(0.5 ** counts[ngram] for ngram in own if ngram in wanted) / len(line.split())

    domain, test = (["z"], text) if is_test else (text, None)
    found = select_data("feature-decay", (pool, pool), (domain, domain), "100%", test=test)
    assert ranked(found) == list(rescoring(pool, counts, score, 0))


def log_probabilities(folder, training, text, **settings):
    train_lm(training, LmSettings(**settings), binary=folder / "lm")
    return np.concatenate([part.scores for part in score_lines(folder / "lm", text)]) * math.log(10)


@pytest.mark.parametrize(("sides", "scored"), [("source", [0]), ("target", [1]), ("both", [0, 1])])
def test_moore_lewis_is_a_difference_of_cross_entropies(tokens, tmp_path, sides, scored):
    """With a pool of two pairs, each is scored against a model of the other."""
    pool, expected = [side[:2] for side in tokens["test"]], np.zeros(2)
    for side in scored:
        domain = tokens["dev"][side]
        vocab = [word for (word,), count in ngrams(domain, order=1).items() if count > 1]
        for own, other in (0, 1), (1, 0):
            inside, outside = (
                log_probabilities(tmp_path, text, [pool[side][own]], order=3, vocab=vocab)[0]
                for text in (domain, [pool[side][other]])
            )
            expected[own] += (inside - outside) / (len(pool[side][own].split()) + 1)
    found = select_data("moore-lewis", pool, tokens["dev"], 2, sides=sides, order=3)
    assert found.scores == pytest.approx(expected[found.lines - 1])
    assert found.scores[0] > found.scores[1]


@pytest.mark.parametrize("order", [1, 2, 4])
def test_the_memo_changes_no_difference(tokens, tmp_path, order):
    text, models = [*tokens["train"][1], ""], []
    for stem in ("dev", "test"):
        settings = LmSettings(order=order, vocab=tokens["dev"][1][:50])
        train_lm(tokens[stem][1], settings, binary=tmp_path / stem)
        models.append(load_model(tmp_path / stem))
    inside, outside = (next(score_lines(model, text)) for model in models)
    expected = (inside.scores - outside.scores) * math.log(10) / inside.tokens
    assert Contrast(*models).score(read_corpus(text)) == pytest.approx(expected, abs=1e-5)


def test_probabilistic_scores_are_the_product_of_the_five_models(tokens, tmp_path):
    domain, pool = tokens["dev"], tokens["test"]
    found = select_data("probabilistic", pool, domain, "100%")
    aligner = Aligner.train(list(zip(*domain, strict=True)), "ibm4")
    expected = aligner.align_pairs(list(zip(*pool, strict=True))).scores.sum(axis=1)
    expected += sum(log_probabilities(tmp_path, *sides) for sides in zip(domain, pool, strict=True))
    seen, lengths = (
        np.array([len(f"{f} {e}".split()) for f, e in zip(*text, strict=True)])
        for text in (domain, pool)
    )
    shares = np.array([np.mean(seen == length) for length in lengths])[found.lines - 1]
    known = np.count_nonzero(shares)
    assert shares[:known].all()
    assert found.scores[:known] == pytest.approx(
        expected[found.lines[:known] - 1] + np.log(shares[:known])
    )
    for length in set(lengths):
        assert (np.diff(found.scores[lengths[found.lines - 1] == length]) <= 0).all()


def test_lengths_take_turns_in_their_shares():
    groups = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [1000, 1000, 30]))
    order = take_turns(groups, np.array([0.6, 0.3, 0.1]))
    assert np.bincount(groups[order[:10]]).tolist() == [6, 3, 1]
    assert np.bincount(groups[order[:200]]).tolist() == [120, 60, 20]
    assert np.bincount(groups[order[:630]]).tolist() == [400, 200, 30]


@pytest.mark.parametrize("method", ["moore-lewis", "probabilistic", "feature-decay"])
def test_real_pairs_are_found_among_shuffled_ones(tokens, method):
    source, target = (side[:1000] for side in tokens["train"])
    shuffle = random.Random(0).sample
    pool = [
        [" ".join(shuffle(line.split(), len(line.split()))) for line in side] + side
        for side in (source, target)
    ]
    found = select_data(method, pool, [side[1000:] for side in tokens["train"]], 300)
    assert np.mean(found.lines > 1000) > 0.8


def test_random_follows_its_seed(tokens):
    first, again, other = (
        select_data("random", tokens["train"], size=500, seed=seed).lines.tolist()
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert np.mean(first) == pytest.approx(len(tokens["train"][0]) / 2, rel=0.1)
