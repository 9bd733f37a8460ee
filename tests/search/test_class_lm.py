"""A language model over word classes, as a second model in both searches."""

import math
import shutil

import kenlm
import pytest

from iwsltmt import Decoder, FormatError, LmSettings, compile_model, train_lm
from tests.search.chart_toy import Hiero
from tests.search.toy import Toy

CLASSES = {"w": "2", "x": "2", "y": "7"}
TEXT = ["w y z", "x x y", "y w", "z z x w y"]


def as_classes(text):
    return " ".join(CLASSES.get(word, "<unk>") for word in text.split())


def add_class_model(ini, model="class-lm"):
    classes, lm = ini.parent / "classes", ini.parent / "class-lm"
    classes.write_text("".join(f"{word}\t{number}\n" for word, number in CLASSES.items()))
    train_lm(TEXT, LmSettings(order=4, classes=classes), arpa=lm)
    with ini.open("a") as file:
        file.write(f"[feature]\nKENLM name=C path={model} classes=classes\n[weight]\nC= 0.7\n")
    return lm


def test_training_on_classes_is_training_on_the_mapped_text(ini, tmp_path):
    settings = LmSettings(order=4, vocab=["2 7"])
    train_lm(map(as_classes, TEXT), settings, arpa=tmp_path / "expected")
    assert add_class_model(ini).read_text() == (tmp_path / "expected").read_text()


@pytest.mark.parametrize(("kind", "limit"), [(Toy, 6), (Hiero, 20)])
def test_a_compiled_model_equals_brute_force(tmp_path, kind, limit):
    (tmp_path / "text").mkdir()
    toy = kind(tmp_path / "text", 1)
    oracle = kenlm.Model(str(add_class_model(toy.ini)))
    compile_model(toy.ini, tmp_path / "compiled")
    shutil.rmtree(tmp_path / "text")
    decoder = Decoder(
        (tmp_path / "compiled").rename(tmp_path / "moved") / "moses.ini", beam_size=9999
    )

    def class_score(text):
        return oracle.score(as_classes(text)) * math.log(10)

    expected = [d[0] + 0.7 * class_score(d[1]) for d in toy.derivations(tuple("babc"), limit)]
    found = decoder.nbest("b a b c", 60, distinct=False)
    assert [c.score for c in found] == pytest.approx(sorted(expected)[::-1][:60], abs=1e-3)
    for candidate in found:
        assert candidate.features["C"] == pytest.approx([class_score(candidate.text)], abs=1e-3)


def test_a_model_of_words_is_refused(ini):
    add_class_model(ini, "lm")
    with pytest.raises(FormatError, match="train-lm --classes"):
        Decoder(ini)
