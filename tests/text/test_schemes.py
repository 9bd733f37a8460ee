import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iwsltmt import Preparer, Restorer, UserError, train_scheme
from iwsltmt.cli.text_options import SCHEME_NAMES
from iwsltmt.formats.scheme import SchemeModel, write_scheme_model
from iwsltmt.formats.text import read_lines
from iwsltmt.text.schemes.registry import schemes_of

SAMPLE = Path(__file__).parents[2] / "data" / "sample"


@pytest.fixture(scope="module", params=["bpe", "unigram"])
def subwords(request, tmp_path_factory):
    model = tmp_path_factory.mktemp("scheme") / request.param
    train_scheme(SAMPLE / "train.it", model, "it", request.param, lowercase=True)
    return model


@pytest.mark.parametrize(
    ("lang", "scheme", "raw", "tokens"),
    [
        ("zh", "words", "我們喜歡Ｐｙｔｈｏｎ３,你呢?", "我们 喜欢 Python3 ， 你 呢 ？"),
        ("zh", "characters", "學習 don't 3.5", "学 习 don &apos; t 3.5"),
        ("zh", "given", "我們 喜歡他。", "我们 喜欢他 。"),
        ("zh-TW", "words", "看 http://a.tw/wiki/中國 吧", "看 http://a.tw/wiki/中國 吧"),
        ("ja", "words", "私はｶﾞｽを勉強した。", "私 は ガス を 勉強 し た 。"),
        ("ja", "characters", "か\u3099っ學", "が っ 學"),
        ("ja", "given", "私は\u3000学生です", "私は 学生です"),
    ],
)
def test_unspaced_languages(lang, scheme, raw, tokens):
    assert Preparer(lang, scheme=scheme)([raw, "", raw]) == [tokens, "", tokens]


@pytest.mark.parametrize(
    ("lang", "line"),
    [("zh", "他说：“我在2010年用Python……”"), ("ja", "彼は「3時にTomと会う」と言った。")],
)
def test_an_unspaced_target_comes_back_without_spaces(lang, line, tmp_path):
    for scheme in schemes_of(lang, target=True):
        train_scheme([line], tmp_path / scheme, lang, scheme, target=True)
        tokens = Preparer(lang, reversible=False, scheme_model=tmp_path / scheme)([line])
        assert Restorer(lang, scheme_model=tmp_path / scheme)(tokens) == [line]


@pytest.mark.parametrize("lang", ["ar", "ja", "tr", "zh"])
def test_every_scheme_gives_one_safe_line_for_any_line(lang, tmp_path):
    preparers = []
    for scheme in schemes_of(lang):
        train_scheme(["中文 かな كتاب evler"], tmp_path / scheme, lang, scheme)
        preparers.append(Preparer(lang, scheme_model=tmp_path / scheme))

    @given(st.lists(st.text("中國かｶﾞكتاİevl1.|<&'#▁ \r\f\u2028\u3000\u3099＜", max_size=12)))
    def check(lines):
        for prepare in preparers:
            prepared = prepare(lines)
            assert len(prepared) == len(lines)
            assert all(
                line.split(" ") == line.split() for line in prepared if line.isprintable() and line
            )
            assert not set("|<'") & set("".join(prepared))

    check()


def test_subwords_are_undone(subwords):
    lines = [
        *read_lines(SAMPLE / "dev.it"),
        "Zyx’ ##a # # ▁ <Ωμ> ?  x@Example.org".replace("  ", " "),
    ]
    tokens = Preparer("it", scheme_model=subwords)(lines)
    assert " ##" in tokens[-1]
    assert tokens[-1].endswith(" x@Example.org")
    assert Restorer("it", scheme_model=subwords)(tokens) == Restorer("it")(tokens) == lines


def test_capitals_do_not_change_the_pieces_of_a_lowercased_model(subwords):
    small, capital = Preparer("it", scheme_model=subwords)(["stazionamento", "Stazionamento"])
    assert " ##" in small
    assert capital == small.capitalize()


def test_training_is_repeatable(subwords, tmp_path):
    train_scheme(SAMPLE / "train.it", tmp_path / "again", "it", subwords.name, lowercase=True)
    assert (tmp_path / "again").read_bytes() == subwords.read_bytes()


def test_the_commands_answer_an_open_pipe(run, launcher, tmp_path):
    run("train-scheme", "--lang", "zh", "-o", tmp_path / "model", stdin="我们\n")
    command = [launcher, "prepare", "--lang", "zh", "--scheme-model", tmp_path / "model"]
    with subprocess.Popen(
        command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as pipe:
        pipe.stdin.write("我們\n".encode())
        assert pipe.stdout.readline().decode().replace(" ", "") == "我们\n"


@pytest.mark.parametrize("lang", ["ar", "ja", "tr", "zh"])
def test_the_help_lists_every_scheme(lang):
    general = schemes_of("und")
    for names in general, [name for name in schemes_of(lang) if name not in general]:
        assert f"  {', '.join(names)}\n" in SCHEME_NAMES


def test_mistakes_are_named(subwords, tmp_path):
    write_scheme_model(tmp_path / "bad", SchemeModel("it", "bpe", False, {"model": "AAAA"}))
    for settings, message in [
        ({"lang": "it", "scheme": "words"}, r"\(none, bpe, unigram, whole\), found 'words'"),
        ({"lang": "it", "scheme": "bpe"}, "must first learn.*train-scheme"),
        ({"lang": "fr", "scheme_model": subwords}, "was trained for it"),
        ({"lang": "it", "scheme": "none", "scheme_model": subwords}, "holds the scheme"),
        ({"lang": "it", "scheme_model": SAMPLE / "dev.it"}, "saved by iwsltmt as scheme"),
        ({"lang": "it", "scheme_model": tmp_path / "bad"}, "damaged"),
    ]:
        with pytest.raises(UserError, match=message):
            Preparer(**settings)(["ciao"])
    with pytest.raises(UserError, match="found none"):
        train_scheme([""], tmp_path / "model", "it", "bpe")


@pytest.mark.parametrize(
    ("lang", "module", "packages"),
    [("zh", "rjieba", "rjieba opencc"), ("ja", "unidic_lite", "fugashi unidic-lite")],
)
def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch, lang, module, packages):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UserError, match=f"pip install {packages}"):
        Preparer(lang, scheme="words")
