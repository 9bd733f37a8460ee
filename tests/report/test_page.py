import gzip
import hashlib
import html
import json
import re
from pathlib import Path

import pytest
import sacrebleu

from iwsltmt import FormatError, UserError, compare
from iwsltmt.formats.derivations import HEADER, read_derivations
from iwsltmt.report.evaluation import Evaluation
from iwsltmt.report.page import write_report

SAMPLE = Path(__file__).parents[2] / "data" / "sample"
REFERENCE = (SAMPLE / "test.en").read_text().splitlines()
WORSE = [line.replace("the", "a").replace("you", "thou") for line in REFERENCE]
BETTER = [line.replace("you", "thou") for line in REFERENCE]
DERIVED = {"line": 1, "source": ["a"], "target": ["b"], "links": [[0, 0]], "phrases": []}
DERIVED |= {"unknown": [], "tree": ["S", 0, 1, False, [0]]}


def text_of(page):
    markup = re.sub(r"<(script|style).*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def test_every_score_is_that_of_compare(tmp_path):
    write_report({"old": WORSE, "new": BETTER}, [REFERENCE], tmp_path / "page")
    page = (tmp_path / "page").read_text()
    for scores in compare([WORSE, BETTER], [REFERENCE]):
        for name, one in scores.items():
            digits = 3 if name == "NIST" else 2
            assert f"{one.score:.{digits}f} ±{one.interval:.{digits}f}" in text_of(page)
    assert (page.count("change better"), page.count("change worse")) == (9, 0)
    write_report([BETTER, WORSE, BETTER], [REFERENCE], tmp_path / "page")
    page = (tmp_path / "page").read_text()
    assert (page.count("change worse"), page.count("change same")) == (9, 9)


def test_scores_by_length_and_by_line_are_sacrebleus():
    reference = ["", *REFERENCE[1:]]
    evaluation = Evaluation({"only": WORSE}, [reference], None, "en", False, None, 1)
    groups = evaluation.by_length()
    assert sum(group.lines for group in groups) == len(reference) - 1
    for shortest, longest, _, (score,) in groups:
        pairs = zip(WORSE, reference, strict=True)
        outputs, wanted = zip(
            *(p for p in pairs if shortest <= len(p[1].split()) <= longest), strict=True
        )
        assert score == pytest.approx(sacrebleu.corpus_bleu(outputs, [wanted]).score)
    pairs = zip(WORSE[1:], reference[1:], strict=True)
    by_line = [round(sacrebleu.sentence_chrf(output, [one]).score, 1) for output, one in pairs]
    assert evaluation.by_line() == [[None, *by_line]]


def test_the_command_takes_a_pipe_and_compressed_files(run, tmp_path):
    old = tmp_path / "<i>old.gz"
    old.write_bytes(gzip.compress("\ufeff".encode() + "\r\n".join(WORSE).encode()))
    files = f"--hypothesis={old}", "--hypothesis=-", f"--reference={SAMPLE / 'test.en'}"
    page = run("report", *files, stdin="\n".join(BETTER)).stdout
    assert "<i>old" not in page
    assert f"<i>old.gz {hashlib.sha256(old.read_bytes()).hexdigest()}" in text_of(page)
    assert json.loads(re.search('json">(.*?)</script>', page)[1])["outputs"][0] == WORSE
    assert not re.search(r"(src|href)=\"[^#]", page)


def test_one_short_line_and_an_empty_output_make_a_page(tmp_path):
    write_report([[""]], [["Hi"]], tmp_path / "page")
    assert "0.00 BLEU of output 1" in text_of((tmp_path / "page").read_text())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"source": ["one"]}, "has 1 lines but .*test.en has 200"),
        ({"hypotheses": [["one"]]}, "has 1 lines but .*test.en has 200"),
        ({"hypotheses": "test.out"}, "expected lists of outputs"),
        ({"hypotheses": []}, "expected an output"),
        ({"tunings": [SAMPLE / "test.it"]}, "test.it:1: expected a moses.ini"),
        ({"derivations": SAMPLE / "test.it"}, "test.it:1: expected `iwsltmt derivations 1`"),
    ],
)
def test_mistakes_are_named_and_leave_no_page(tmp_path, changes, message):
    given = {"hypotheses": [WORSE], "references": [SAMPLE / "test.en"], "output": tmp_path / "page"}
    with pytest.raises(UserError, match=message):
        write_report(**given | changes)
    assert not list(tmp_path.iterdir())


def test_a_page_never_replaces_an_input(tmp_path):
    (tmp_path / "out").write_text("Hi\n")
    with pytest.raises(UserError, match="is named twice"):
        write_report([tmp_path / "out"], [["Hi"]], tmp_path / "out")


@pytest.mark.parametrize(
    "changes",
    [
        {"line": 0}, {"line": 2}, {"source": "a"}, {"target": [1]}, {"links": [[0, 1]]},
        {"phrases": [[0, 2, 0, 1]]}, {"phrases": [[0, 0.5, 0, 1]]}, {"unknown": [-1]},
        {"tree": ["S", 0, 1, False, [1]]}, {"tree": ["S"]}, {"other": 1},
    ],
)  # fmt: skip
def test_damaged_derivations_are_refused(changes):
    assert len(read_derivations([HEADER, json.dumps(DERIVED), ""], 1)) == 1
    with pytest.raises(FormatError, match="<text>:2: "):
        read_derivations([HEADER, json.dumps(DERIVED | changes)], 1)
