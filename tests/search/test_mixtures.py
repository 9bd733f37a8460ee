"""A mixture of language models as one feature, in both searches."""

import math
import re
import subprocess

import kenlm
import numpy as np
import pytest

from iwsltmt import Decoder, LmSettings, UserError, compile_model, train_lm
from iwsltmt.lm import mixture
from iwsltmt.lm.group_models import train_mixture
from iwsltmt.lm.mix import read_hashed
from iwsltmt.lm.model import load_model
from tests.search.chart_toy import Hiero
from tests.search.toy import Toy

LINES = ["b a b c", "c c a", "a a b", "c b c"]


class Mixed:
    """Stands for a toy's `kenlm.Model`. Its second model lacks `z`, and its third has `v` too."""

    def __init__(self, folder, seed):
        random, self.models, self.weights = np.random.default_rng(seed), [], None
        for number, (source, target) in enumerate([("ab", "wxyz"), ("bc", "wxy"), ("c", "vwxyz")]):
            for side, words in ("source", source), ("model", target):
                text = [" ".join(random.choice(list(words), 6)) for _ in range(12)]
                settings = LmSettings(order=int(random.integers(2, 6)))
                train_lm(text, settings, arpa=folder / f"{side}{number + 1}")
            self.models.append(kenlm.Model(str(folder / f"model{number + 1}")))
        self.sources = mixture.Mixture([load_model(folder / f"source{n}") for n in (1, 2, 3)])

    def score(self, text):
        columns = [
            [10**score / (sharers if unknown else 1) for score, _, unknown in lm.full_scores(text)]
            for lm, sharers in zip(self.models, (2, 3, 1), strict=True)
        ]
        return np.log10(np.dot(self.weights, columns)).sum()

    def weights_of(self, lines, method):
        probabilities = self.sources.probabilities(read_hashed(lines))
        if method == "two-step":
            return mixture.group_weights(probabilities)[mixture.heaviest_models(probabilities)]
        if method == "sentence":
            return mixture.sentence_weights(probabilities)
        return [mixture.set_weights(probabilities) if method == "set" else [0.25, 0, 0.75]] * len(
            lines
        )


def mixed_toy(kind, folder, method, seed=0):
    toy = kind(folder, seed)
    toy.lm = Mixed(folder, seed)
    files = " ".join(f"{side}{n}={side}{n}" for n in (1, 2, 3) for side in ("model", "source"))
    line = f"LanguageModelMixture name=LM0 weights={method} {files}"
    toy.ini.write_text(re.sub("KENLM.*", line, toy.ini.read_text()))
    return toy


@pytest.mark.parametrize(("seed", "method"), [*enumerate(["1,0,3", "set", "sentence", "two-step"])])
@pytest.mark.parametrize(("kind", "limit"), [(Toy, 6), (Hiero, 20)])
def test_a_compiled_mixture_equals_brute_force(tmp_path, kind, limit, seed, method):
    toy = mixed_toy(kind, tmp_path, method, seed)
    decoder = Decoder(compile_model(toy.ini, tmp_path / "compiled"), beam_size=9999)
    ((lists,), (best,)) = ([result.lists for result in decoder.decode(LINES, n)] for n in (40, 1))
    for row, weights in enumerate(toy.lm.weights_of(LINES, method)):
        toy.lm.weights = weights
        expected = [found[0] for found in toy.derivations(tuple(LINES[row].split()), limit)]
        scores = lists.scores[lists.starts[row] : lists.starts[row + 1]]
        assert scores == pytest.approx(expected[:40], abs=1e-3)
        assert best.scores[row] == pytest.approx(expected[0], abs=1e-3)
    assert lists.features @ decoder.features.weights == pytest.approx(lists.scores, abs=1e-3)


@pytest.mark.parametrize("kind", [Toy, Hiero])
def test_long_sentences_score_as_their_words_do(tmp_path, kind):
    """These ask more than the memo holds, so it loses contexts that are still wanted."""
    toy, line = mixed_toy(kind, tmp_path, "sentence", 5), " ".join(LINES * 4)
    decoder = Decoder(toy.ini, beam_size=300)
    (toy.lm.weights,) = toy.lm.weights_of([line], "sentence")
    for found in decoder.nbest(line, 5):
        assert found.features["LM0"] == pytest.approx([toy.lm.score(found.text) * math.log(10)])
        values = np.concatenate(list(found.features.values()))
        assert values @ decoder.features.weights == pytest.approx(found.score, abs=1e-3)


def test_an_open_pipe_gets_sentence_weights_and_a_notice(tmp_path, launcher):
    toy = mixed_toy(Toy, tmp_path, "set")
    (tmp_path / "input").write_text("\n".join(LINES))
    command = [launcher, "decode", "-f", toy.ini, "-output-hypo-score"]

    def scores(**settings):
        return pytest.approx(
            next(Decoder(toy.ini, **settings).decode(LINES)).lists.scores, abs=1e-3
        )

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        answers = []
        for line in LINES:
            print(line, file=process.stdin, flush=True)
            answers.append(float(process.stdout.readline().split()[0]))
        assert process.communicate()[1].count("is a pipe") == 1
    assert answers == scores(feature_overwrite=["LM0 weights=sentence"])
    assert answers != scores()
    with (tmp_path / "input").open() as file:
        redirected = subprocess.run(command, stdin=file, capture_output=True, check=True)
    assert [float(line.split()[0]) for line in redirected.stdout.splitlines()] == scores()
    assert b"pipe" not in redirected.stderr


def test_groups_of_the_training_text_choose_between_translations(ini, tmp_path):
    with (tmp_path / "phrases").open("a") as table:
        table.write("mia ||| my ||| 1 1 1 1\n")
    source, target = ["mia casa", "la casa rossa"] * 20, ["my home", "the red house"] * 20
    mixed = train_mixture(ini, source, target, ["1", "2"] * 20, tmp_path / "mixed")
    assert Decoder(ini).translate(source[:2]) == ["my house", "the red house"]
    assert Decoder(mixed).translate([*source[:2], ""]) == [*target[:2], ""]
    assert Decoder(mixed).translate([]) == []


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("model1=lm model3=lm", "expected model2=FILE"),
        ("model1=lm model2=lm weights=set", "expected source1=FILE"),
        ("model1=lm model2=lm weights=1,2,3", "expected 2 weights"),
        ("model1=lm model2=lm weights=best", "give two-step"),
        ("path=lm", "expected model1=FILE"),
        (" ".join(f"model{n}=lm" for n in range(1, 102)), "the limit is 100"),
    ],
)
def test_a_wrong_line_is_refused(ini, options, problem):
    ini.write_text(re.sub("KENLM.*", f"LanguageModelMixture name=LM0 {options}", ini.read_text()))
    with pytest.raises(UserError, match=problem):
        Decoder(ini)
