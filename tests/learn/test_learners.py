import itertools

import numpy as np
import pytest
from sklearn.decomposition import KernelPCA
from sklearn.linear_model import LogisticRegression

from iwsltmt.core.arrays import offsets, ragged
from iwsltmt.core.errors import UserError
from iwsltmt.learn.bayes import train_bayes
from iwsltmt.learn.boosting import train_boosting
from iwsltmt.learn.chain import SvmSettings, best_labels, train_svm
from iwsltmt.learn.classifiers import Classifiers, join_classifiers
from iwsltmt.learn.ensemble import Settings, train_classifier
from iwsltmt.learn.examples import FeatureIndex, make_examples, sum_rows
from iwsltmt.learn.kernel_pca import find_components
from iwsltmt.learn.maxent import train_maxent
from iwsltmt.learn.rules import apply_rules, train_rules
from iwsltmt.learn.templates import Spans, Templates
from iwsltmt.learn.voting import vote_shares

SETTINGS = Settings(1, 0.5, 1.0, 1.0, 50, 10, 0.5, 100, 5)


def keys_of(matrix):
    return ragged([(np.flatnonzero(row) + 1) << 8 for row in matrix], np.uint64)


def score_examples(model, examples):
    return sum_rows(examples.features, model.weights) + model.bias


@pytest.fixture
def problem():
    """Sixty examples of eight features, where every feature occurs with each of three classes."""
    random = np.random.default_rng(0)
    labels = np.arange(60) % 3
    matrix = random.random((60, 8)) < 0.3 + 0.4 * (np.arange(8) % 3 == labels[:, None])
    matrix[:, 7] |= ~matrix.any(axis=1)
    examples = make_examples(keys_of(matrix), np.eye(3)[labels])
    assert examples.counts.all()
    return matrix.astype(float), labels, examples


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


def test_kernel_pca_projects_as_scikit_learn_does():
    train, test = np.random.default_rng(1).random((2, 12, 6))
    expected = KernelPCA(5, kernel="poly", degree=2, gamma=1, coef0=0).fit(train).transform(test)
    axes, _, shifts = find_components((train @ train.T) ** 2, 5)
    found = (test @ train.T) ** 2 @ axes - shifts
    assert found * np.sign(found[0] * expected[0]) == pytest.approx(expected)


def test_kernel_pca_votes_by_cosines_among_scikit_learns_components(problem):
    matrix, labels, _ = problem
    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    pca = KernelPCA(5, kernel="poly", degree=2, gamma=1, coef0=0).fit(units[:45])
    points = pca.transform(units)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    expected = softmax(4 * points[45:] @ points[:45].T) @ np.eye(3)[labels[:45]]
    strengths = np.ones(1, np.float32)
    one = train_classifier(
        keys_of(matrix[:45]), np.eye(3)[labels[:45]], strengths, {"kpca": 1.0}, SETTINGS
    )
    model = Classifiers(*join_classifiers([one, one]), strengths, 1.0, 4.0)
    found = model.classify(np.arange(15) % 2, keys_of(matrix[45:])).values.reshape(15, 3)
    assert found == pytest.approx((expected + 0.05 / 3) / 1.05, abs=1e-3)
    unknown = model.classify(np.zeros(1, np.int64), ragged([[99 << 8]], np.uint64))
    assert unknown.values == pytest.approx([1 / 3] * 3)


def test_maxent_reaches_scikit_learns_optimum(problem):
    matrix, labels, examples = problem
    with_bias = np.column_stack([matrix, np.ones(60)])
    oracle = LogisticRegression(C=0.7, fit_intercept=False, tol=1e-8).fit(with_bias, labels)
    found = softmax(score_examples(train_maxent(examples, 0.7, 100), examples))
    assert found == pytest.approx(oracle.predict_proba(with_bias), abs=1e-3)


def test_naive_bayes_matches_its_definition(problem):
    matrix, labels, examples = problem
    likelihoods = [
        0.7 * matrix[labels == c].mean(axis=0) + 0.3 * matrix.mean(axis=0) for c in range(3)
    ]
    found = softmax(score_examples(train_bayes(examples, 0.3), examples))
    assert found == pytest.approx(softmax(matrix @ np.log(likelihoods).T), abs=1e-5)


def test_boosting_matches_rounds_that_count_anew(problem):
    matrix, labels, examples = problem
    signs = np.where(labels == 1, 1, -1)
    scores = np.full(60, 0.5 * np.log(20.5 / 40.5))
    for _ in range(12):
        losses = np.exp(-signs * scores)
        right, wrong = ((losses * (signs == sign)) @ matrix + 0.5 for sign in (1, -1))
        best = np.abs(right**0.5 - wrong**0.5).argmax()
        scores += 0.25 * np.log(right[best] / wrong[best]) * matrix[:, best]
    found = score_examples(train_boosting(examples, 12, 0.5), examples)
    assert found[:, 1] == pytest.approx(2 * scores, abs=1e-5)


def test_linear_voters_merge_into_their_weighted_sum(problem):
    matrix, _, examples = problem
    shares = vote_shares(["maxent", "bayes"], {"bayes": 1, "maxent": 3, "kpca": 5})
    one = train_classifier(keys_of(matrix), examples.shares, examples.strengths, shares, SETTINGS)
    model = Classifiers(*join_classifiers([one]), examples.strengths, 0.0, 1.0)
    expected = 0.25 * score_examples(train_bayes(examples, 0.5), examples)
    expected += 0.75 * score_examples(train_maxent(examples, 1.0, 50), examples)
    found = model.classify(np.zeros(60, np.int64), keys_of(matrix)).values.reshape(60, 3)
    assert found == pytest.approx(softmax(expected), abs=1e-5)


@pytest.mark.parametrize("chosen", [[], ["svm"]])
def test_unknown_voters_are_refused(chosen):
    with pytest.raises(UserError, match="among bayes"):
        vote_shares(chosen, {"bayes": 1})


def test_best_labels_match_brute_force():
    random = np.random.default_rng(2)
    allowed = np.array([[1, 1, 0], [1, 0, 1], [1, 1, 1]], bool)
    history = random.normal(size=(3, 3, 3)).astype(np.float32)
    starts = offsets([0, 1, 2, 5, 0, 4, 5])
    scores = random.normal(size=(starts[-1], 3)).astype(np.float32)

    def total(labels, first):
        padded = [0, 0, *labels, 0]
        triples = list(zip(padded, padded[1:], padded[2:], strict=False))
        own = sum(scores[first + at, label] for at, label in enumerate(labels))
        return own + sum(history[a, b, c] if allowed[b, c] else -np.inf for a, b, c in triples)

    found = best_labels(scores, starts, history, allowed)
    for first, stop in itertools.pairwise(starts):
        every = itertools.product(range(3), repeat=stop - first)
        assert tuple(found[first:stop]) == max(every, key=lambda labels: total(labels, first))


@pytest.fixture
def sequences():
    """Word 1 has label 1, and a word after label 1 has label 2: no word shows that by itself."""
    words = np.random.default_rng(3).integers(1, 5, (40, 6))
    labels = np.where(words == 1, 1, 2 * (np.pad(words, [(0, 0), (1, 0)])[:, :-1] == 1)).ravel()
    examples = make_examples(keys_of(np.eye(5)[words.ravel()]), np.eye(3)[labels])
    return examples, offsets([6] * 40), labels.tolist()


def test_the_svm_learns_from_earlier_labels(sequences):
    examples, starts, labels = sequences
    allowed, costs = np.ones((3, 3), bool), 1 - np.eye(3, dtype=np.float32)
    weights, history = train_svm(examples, starts, costs, allowed, SvmSettings(30, 0.1, 0.0, 0.0))
    scores = weights[examples.features.values]
    assert best_labels(scores, starts, history, allowed).tolist() == labels


def test_rules_learn_from_earlier_labels(sequences):
    examples, starts, labels = sequences
    rules = train_rules(examples, starts)
    assert rules[0].tolist() == [0, 0, 0, 1]
    assert apply_rules(rules, examples.holders, starts).tolist() == labels


def test_templates_see_around_a_span_but_not_into_other_sentences():
    text = ["x", "a", "b", "a", "P", "Q", "c", "y"]
    templates = Templates(["word-1 word+2", "word", "word~9", "word<2", "word>9"])
    words = templates.stack({"word": np.array([ord(word) << 8 for word in text], np.uint64)})
    span = Spans.within(np.array([0, 1, 7, 8]), np.array([4]), np.array([6]))
    assert templates.describe(words, span, lambda _, at: text[at]) == [
        *("word-1=a word+2=(edge)", "word=P", "word~9=a", "word~9=b", "word~9=c"),
        *("word<2=b", "word<2=a", "word>9=c"),
    ]
    assert len(set(templates.features(words, span).values.tolist())) == 8


def test_features_are_found_whatever_their_templates():
    known = np.arange(1, 3000, dtype=np.uint64) << np.uint64(8) | np.uint64(7)
    keys = ragged([[known[5], 12345, known[0]], [], [known[-1]]], np.uint64)
    assert FeatureIndex(known).number(keys).tolist() == [[5, 0], [], [2998]]


def test_small_weights_are_left_out_with_their_features():
    matrix = np.random.default_rng(0).random((40, 30)) < 0.3
    shares, strengths = np.eye(2)[matrix[:, 0].astype(int)], np.ones(1, np.float32)
    whole, cut = (
        train_classifier(keys_of(matrix), shares, strengths, {"maxent": 1}, settings)
        for settings in (SETTINGS, SETTINGS._replace(least_weight=0.2))
    )

    def weights(one):
        keys = np.repeat(one.keys, np.diff(one.pair_starts))
        return dict(zip(zip(keys, one.classes, strict=True), one.weights, strict=True))

    assert weights(cut) == {pair: w for pair, w in weights(whole).items() if abs(w) > 0.2}
    assert 0 < len(cut.keys) < len(whole.keys)
