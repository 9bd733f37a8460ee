"""Mixtures of language models, their weights, and the groups of documents that they come from."""

import itertools

import kenlm
import numpy as np
import pytest

from iwsltmt.core.arrays import Ragged
from iwsltmt.core.errors import UserError
from iwsltmt.lm import mixture
from iwsltmt.lm.documents import cluster_documents
from iwsltmt.lm.mix import mix_lms, read_hashed
from iwsltmt.lm.model import binarize_model, load_model
from iwsltmt.lm.train import LmSettings, train_lm


@pytest.fixture(scope="module")
def texts(random_text):
    """Three texts whose words overlap in part."""
    first, second, third = (random_text(60, 8, seed) for seed in range(3))
    return first, [line.replace("w1", "x") for line in second], [f"y {line}" for line in third]


@pytest.fixture(scope="module")
def arpas(tmp_path_factory, texts):
    paths = [tmp_path_factory.mktemp("lm") / "lm.arpa" for _ in texts]
    for path, text, order in zip(paths, texts, (3, 2, 3), strict=True):
        train_lm(text, LmSettings(order), arpa=path)
    return paths


@pytest.fixture(scope="module")
def probabilities(arpas, texts):
    lines = [*texts[0][:10], *texts[1][:20], *texts[2][:5], "unheard of"]
    return mixture.Mixture(list(map(load_model, arpas))).probabilities(read_hashed(lines))


def slow_mixture(models, weights, ngram):
    words = {word for model in models for word in model.words}
    total = 0
    for model, weight in zip(models, weights, strict=True):
        own = tuple(word if word in model.words else "<unk>" for word in ngram)[-model.order :]
        sharers = 1 + len(words - set(model.words)) if own[-1] == "<unk>" else 1
        total += weight * 10 ** model.score(own) / sharers
    return total


@pytest.mark.parametrize("context", ["", "w0", "x w0", "y w1", "unheard w0"])
def test_each_model_sums_to_one_over_the_words_of_all(arpas, plain_model, context):
    words = {word for path in arpas for word in plain_model(path).words} - {"<s>", "</s>"}
    lines = [f"{context} {word}" for word in [*words, ""]]
    found = mixture.Mixture(list(map(load_model, arpas))).probabilities(read_hashed(lines))
    totals = found.values[found.starts[:-1] + len(context.split())].sum(axis=0)
    assert totals == pytest.approx([1, 1, 1], abs=1e-5)


def test_the_likelihood_never_falls_and_ends_at_the_best(probabilities):
    for estimate in mixture.set_weights, mixture.sentence_weights:
        course = [
            mixture.mixed_perplexity(probabilities, estimate(probabilities, n)) for n in range(40)
        ]
        assert course[-1] < course[0]
        assert (np.diff(course) <= 1e-12).all()
    grid = [(a, b, 20 - a - b) for a in range(21) for b in range(21 - a)]
    best = min(mixture.mixed_perplexity(probabilities, np.array(point) / 20) for point in grid)
    found = mixture.set_weights(probabilities)
    assert found.sum() == pytest.approx(1)
    assert mixture.mixed_perplexity(probabilities, found) <= best + 1e-4


def test_two_steps_give_each_group_of_sentences_its_weights():
    tokens = np.array([[0.5, 0.1], [0.4, 0.2], [0.1, 0.3], [0.9, 0.1], [0.2, 0.3]])
    sentences = Ragged(tokens, np.array([0, 2, 3, 5]))
    assert mixture.heaviest_models(sentences).tolist() == [0, 1, 0]
    expected = [mixture.set_weights(sentences.take(np.array(rows))) for rows in ([0, 2], [1])]
    assert np.array_equal(mixture.group_weights(sentences), expected)


def test_the_static_model_mixes_sums_to_one_and_loads_in_kenlm(arpas, texts, plain_model, tmp_path):
    mix = mix_lms(arpas, texts[1][:20] + texts[0][:9] + texts[2][:9], tmp_path / "mixed")
    assert mix.perplexity < min(mix.perplexities)
    merged, models = plain_model(tmp_path / "mixed"), list(map(plain_model, arpas))
    assert merged.entries.keys() == {ngram for model in models for ngram in model.entries}
    for ngram in merged.entries.keys() - {("<s>",)}:
        expected = slow_mixture(models, mix.weights, ngram)
        assert 10 ** merged.score(ngram) == pytest.approx(expected, rel=1e-4)
    for context in [(), *(ngram for ngram in merged.entries if len(ngram) < 3)]:
        total = sum(10 ** merged.score((*context, word)) for word in merged.words)
        assert total == pytest.approx(1, abs=1e-4)
    oracle = kenlm.Model(str(tmp_path / "mixed"))
    for line in "y x w1 w0", "w0 unheard x":
        assert oracle.score(line) == pytest.approx(merged.score_line(line), abs=1e-4)


def test_ngrams_that_pruning_left_out_are_put_back(arpas, plain_model, tmp_path):
    (tmp_path / "pruned").write_text(
        "\\data\\\nngram 1=4\nngram 2=1\nngram 3=1\n\n\\1-grams:\n-99\t<s>\t-0.1\n-0.5\t</s>\n"
        "-0.5\ta\t-0.2\n-0.5\tb\n\n\\2-grams:\n-1\t<s> <s>\n\n\\3-grams:\n-0.1\ta b a\n\n\\end\\\n"
    )
    mix_lms([tmp_path / "pruned", arpas[1]], None, tmp_path / "mixed", weights=[1, 1])
    merged = plain_model(tmp_path / "mixed")
    assert {("a", "b"), ("b", "a")} < merged.entries.keys()
    assert sum(10 ** merged.score(("a", "b", w)) for w in merged.words) == pytest.approx(
        1, abs=1e-4
    )
    assert kenlm.Model(str(tmp_path / "mixed")).order == 3


def test_binaries_give_weights_but_no_static_model(arpas, texts, run, tmp_path):
    binarize_model(arpas[0], tmp_path / "binary")
    command = "mix-lm", "--lm", tmp_path / "binary", "--lm", arpas[1], "--dev", "-"
    rows = run(*command, stdin="\n".join(texts[2])).stdout.splitlines()
    weights = [float(row.split()[0]) for row in rows[1:3]]
    assert weights == pytest.approx(mix_lms(arpas[:2], texts[2]).weights, abs=1e-6)
    with pytest.raises(UserError, match="give the ARPA file"):
        mix_lms([tmp_path / "binary", arpas[1]], texts[2], tmp_path / "mixed")


@pytest.mark.parametrize("weights", [None, [1, 1], [1, -1, 1], [0, 0, 0], [1, np.nan, 1]])
def test_impossible_weights_are_refused(arpas, weights):
    with pytest.raises(UserError, match="weights"):
        mix_lms(arpas, weights=weights)


def test_documents_get_the_grouping_with_the_highest_cosines():
    random = np.random.default_rng(0)
    counts = random.poisson(0.5, (8, 2, 2, 6))  # By document, line, side and word.
    source, target = (
        [" ".join(np.repeat(list("abcdef"), row)) for row in counts[:, :, side].reshape(16, 6)]
        for side in range(2)
    )
    bags = counts.sum(axis=1).reshape(8, 12)
    bags = bags * np.log(8 / np.maximum((bags > 0).sum(axis=0), 1))
    bags /= np.linalg.norm(bags, axis=1, keepdims=True)

    def cosines(groups):
        return sum(np.linalg.norm(bags[np.equal(groups, g)].sum(axis=0)) for g in (1, 2, 3))

    found = cluster_documents(source, target, 3, docids=[[f"d{line // 2}" for line in range(16)]])
    assert found[::2] == found[1::2]
    assert found.count(1) >= found.count(2) >= found.count(3) > 0
    best = max(map(cosines, itertools.product((1, 2, 3), repeat=8)))
    assert cosines(found[::2]) == pytest.approx(best)


def test_lines_are_documents_unless_named():
    source, target = ["a b", "c d", "", "b a", "d", "a"], ["x", "y", "", "x", "y", "x"]
    found = cluster_documents(source, target, 2)
    assert found[0] == found[3] == found[5] != found[1] == found[4]
    with pytest.raises(UserError, match="2 documents, too few for 3"):
        cluster_documents(source, target, 3, docids=[list("aaabbb")])
    assert (
        cluster_documents(source, target, 2, docids=[list("aaaa"), list("aa")]) == [1] * 4 + [2] * 2
    )
    with pytest.raises(UserError, match="has 2 lines"):
        cluster_documents(source, target, 2, docids=[list("ab")])
