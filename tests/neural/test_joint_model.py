import random

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from iwsltmt import Aligner, Reranker, UserError, train_joint_model
from iwsltmt.core.arrays import Ragged, offsets, ragged
from iwsltmt.formats.corpus import read_corpus
from iwsltmt.formats.links import read_links
from iwsltmt.neural import training
from iwsltmt.neural.contexts import EDGE, JUMPS, MARKS, SLOTS, Linked, find_contexts
from iwsltmt.neural.model import JointModel
from iwsltmt.neural.network import Network, score_pairs


def random_pairs(seed, count=30, longest=18):
    draw, rows = random.Random(seed), []
    for _ in range(count):
        given = [draw.randrange(MARKS + 5, MARKS + 10) for _ in range(draw.randint(0, longest))]
        made = [draw.randrange(MARKS, MARKS + 5) for _ in range(draw.randint(0, longest))]
        cells = [(i, j) for i in range(len(given)) for j in range(len(made))]
        rows.append((given, made, draw.sample(cells, min(len(cells), len(made)))))
    given, made, links = zip(*rows, strict=True)
    flat = np.array([link for row in links for link in row], np.int32).reshape(-1, 2)
    return rows, Linked(ragged(given), ragged(made), Ragged(flat, offsets(list(map(len, links)))))


def plain_contexts(given, made, links):
    """Yield each step's inputs as (word, slot), its word and its jump, by the definition."""

    def place(j):
        own = [i for i, other in links if other == j]
        if j < 0 or j == len(made):
            return -1 if j < 0 else len(given)
        return sum(own) // len(own) if own else place(j + 1)

    def word(words, position):
        return words[position] if 0 <= position < len(words) else EDGE

    linked = {j for _, j in links}
    for j in range(-1, len(made)):
        centre, done = place(j), {i for i, other in links if other < j}
        inputs = [(word(given, centre + slot - 3), slot) for slot in range(7)]
        inputs += [(word(made, j - back), 10 - back) for back in (3, 2, 1)]
        inputs += [(w, 10 + (i not in done)) for i, w in enumerate(given) if abs(i - centre) <= 12]
        mark = 8 * (j in linked) + sum((centre + bit - 1 in done) << bit for bit in range(3))
        jump = 2 * (min(max(place(j + 1) - centre, -6), 6) + 6) + (j + 1 in linked)
        yield [*inputs, (mark, 12)], word(made, j), jump if j + 1 < len(made) else JUMPS - 1


def test_contexts_match_the_definition():
    rows, pairs = random_pairs(0)
    found = find_contexts(pairs)
    inputs = [[divmod(value, SLOTS) for value in row] for row in found.inputs.tolist()]
    wanted = [step for row in rows for step in plain_contexts(*row)]
    assert list(zip(inputs, found.words.tolist(), found.jumps.tolist(), strict=True)) == wanted


def test_mirroring_reverses_both_sides_and_keeps_which_words_are_linked():
    rows, pairs = random_pairs(1)
    for (given, made, links), *mirrored in zip(
        rows, *map(Ragged.tolist, pairs.mirrored()), strict=True
    ):
        assert mirrored[:2] == [given[::-1], made[::-1]]
        assert mirrored[2] == [[len(given) - 1 - i, len(made) - 1 - j] for i, j in links]


def forward(network, pieces, inputs):
    seen = np.zeros(network.hidden.shape[:2])
    for word, slot in inputs:
        seen[slot] += network.embeddings[pieces[word]].sum(axis=0)
    return np.append(1, np.maximum(np.einsum("sd,sdu->u", seen, network.hidden), 0)[1:])


def jump_scores(network, units):
    return units @ network.jumps - np.logaddexp.reduce(units @ network.jumps)


def test_scores_match_a_plain_forward_pass():
    draw, (rows, pairs) = np.random.default_rng(0), random_pairs(2, longest=5)
    shapes = (9, 4), (SLOTS, 4, 32), (9, 32), (32, JUMPS)
    network = Network(*(draw.normal(0, 0.3, shape).astype(np.float32) for shape in shapes))
    pieces, wanted = draw.integers(9, size=(MARKS + 10, 3), dtype=np.int32), np.zeros((30, 2))
    for total, row in zip(wanted, rows, strict=True):
        for inputs, word, jump in plain_contexts(*row):
            units = forward(network, pieces, inputs)
            total += (
                network.outputs[pieces[word]].sum(axis=0) @ units,
                jump_scores(network, units)[jump],
            )
    assert score_pairs(network, pieces, find_contexts(pairs)) == pytest.approx(wanted, abs=1e-3)


def test_the_gradient_is_that_of_the_loss(monkeypatch):
    """With no dropout, and so many draws that every word is sampled, the loss is exact."""
    rows, pairs = random_pairs(3, count=3, longest=6)
    pieces = np.repeat(np.arange(MARKS + 10, dtype=np.int32)[:, None], 3, axis=1)
    gradients = {}

    def note(table, gradient, *_):
        gradients[table.ctypes.data] = gradient.rows.ravel()

    for name, value in {"_INPUT_DROPOUT": 0, "_UNIT_DROPOUT": 0, "_SAMPLED": 9999}.items():
        monkeypatch.setattr(training, name, value)
    monkeypatch.setattr(training, "_descend", note)
    trainer = training._Trainer(pairs, pieces, MARKS + 5, np.random.default_rng(0))
    contexts, vocabulary = find_contexts(pairs), np.unique([EDGE, *pairs.generated.values])
    trainer.step(contexts, np.arange(len(contexts.words)), 1.0)

    def loss(network):
        total = 0.0
        for inputs, word, jump in (step for row in rows for step in plain_contexts(*row)):
            units = forward(network, pieces, inputs)
            scores = network.outputs[pieces[: MARKS + 5]].sum(axis=1) @ units
            normaliser = np.logaddexp.reduce(scores[vocabulary])
            total += normaliser + 0.1 * normaliser**2 - scores[word]
            total -= jump_scores(network, units)[jump]
        return total

    exact = Network(*(table.astype(np.float64) for table in trainer.network))
    for table, own in zip(trainer.network, exact, strict=True):
        gradient, before = gradients[table.ctypes.data], loss(exact)
        for place in np.argsort(-np.abs(gradient))[:3]:
            own.flat[place] += 1e-7
            assert (loss(exact) - before) / 1e-7 == pytest.approx(gradient[place], rel=0.01)
            own.flat[place] -= 1e-7


def toy(count, seed):
    """`sN` means `tN`, but after an odd word it means `uN`."""
    draw, sources, targets = random.Random(seed), [], []
    for words in (draw.sample(range(10), 5) for _ in range(count)):
        sources.append(" ".join(f"s{word}" for word in words))
        pairs = zip([0, *words], words, strict=False)
        targets.append(" ".join(f"{'tu'[before % 2]}{word}" for before, word in pairs))
    return sources, targets, ["0-0 1-1 2-2 3-3 4-4"] * count


def spoilt(line, position):
    words = line.split()
    words[position] = words[position].translate(str.maketrans("tu", "ut"))
    return " ".join(words)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("joint") / "joint"
    with threadpool_limits(2, "blas"):  # As in a program of the user's; the command has one.
        train_joint_model(*toy(500, 0), path, epochs=5, threads=1)
    return path


def scores_of(model, sources, targets, links):
    corpora = read_corpus(sources), read_corpus(targets)
    return JointModel.load(model).score(*corpora, read_links(links))


def test_a_pair_scores_the_same_in_any_batch_and_unknown_words_score(model):
    sources, targets, links = toy(40, 1)
    sources[7], targets[7], targets[8], links[8] = "s1 new s3 s4 s5", "t1 新 u3 u4 t5", "", ""
    together = scores_of(model, sources, targets, links)
    assert np.isfinite(together).all()
    for row in 0, 7, 8:
        alone = scores_of(model, *(part[row : row + 1] for part in (sources, targets, links)))
        assert alone.tolist() == [together[row].tolist()]


def test_the_command_on_two_threads_writes_the_same_model(run, model, tmp_path):
    names = "source", "target", "alignment"
    for name, lines in zip(names, toy(500, 0), strict=True):
        (tmp_path / name).write_text("\ufeff" + "\r\n".join(lines))
    files = [part for name in names for part in (f"--{name}", tmp_path / name)]
    run("rerank", "joint-model", *files, "--epochs", 5, "--threads", 2, "--output", tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == model.read_bytes()


def test_a_reranker_finds_the_translation_that_fits_its_context(model, tmp_path):
    def lists(sources, targets, _):
        rows = enumerate([spoilt(t, 1), spoilt(t, 2), t, spoilt(t, 4)] for t in targets)
        lines = ((n, text, -rank / 10) for n, row in rows for rank, text in enumerate(row))
        return [f"{n} ||| {text} ||| Rank= {x} ||| {x}" for n, text, x in lines], sources

    dev, test = toy(60, 2), toy(50, 3)
    Aligner.train(list(zip(*toy(500, 0)[:2], strict=True))).save(aligner := tmp_path / "aligner")
    reranker = Reranker.train(*lists(*dev), [dev[1]], "linear", joint_model=model, aligner=aligner)
    assert sum(map(str.__eq__, reranker.choose(*lists(*test)), test[1])) >= 48
    with pytest.raises(UserError, match="needs the --aligner"):
        Reranker.train(*lists(*dev), [dev[1]], "linear", joint_model=model)


@pytest.mark.parametrize(
    ("links", "options", "message"),
    [
        (["0-5"], {}, "0-5"),
        ([""], {}, "has no links"),
        (["0-0"], {"epochs": float("nan")}, "--epochs"),
        (["0-0"], {"directions": ["sideways"]}, "sideways"),
        (["0-0"], {"directions": "target"}, "a list of directions"),
    ],
)
def test_bad_input_is_refused(tmp_path, links, options, message):
    with pytest.raises(UserError, match=message):
        train_joint_model(["a"], ["b"], links, tmp_path / "joint", **options)
    assert not list(tmp_path.iterdir())
