import shutil
from pathlib import Path

import pytest

from iwsltmt import Translator, score
from iwsltmt.system.folder import read_stages

STEPS = ["scheme", "tables", "classes", "senses", "decoder", "joint-model", "consensus"]


@pytest.fixture(scope="module")
def best(run, small_data, tmp_path_factory):
    """A finished WORK, and a function that runs the recipe there again."""
    work = tmp_path_factory.mktemp("best") / "a work"
    variables = f"DATA={small_data}", "SRC=it", "TGT=en", f"WORK={work}", "THREADS=1"
    run("recipe", "best", *variables)
    return work, lambda *more, **options: run("recipe", "best", *variables, *more, **options)


def test_every_step_is_recorded_and_keeps_only_a_gain(best, small_data):
    work, again = best
    _, *rows = (line.split("\t") for line in (work / "choices.tsv").read_text().splitlines())
    assert list(dict.fromkeys(row[0] for row in rows)) == STEPS
    for step in STEPS:
        most = max(float(row[3]) for row in rows if row[0] == step)
        kept = [float(row[3]) for row in rows if row[0] == step and row[4] == "yes"]
        assert kept == [most] * (most >= 0.2)
    assert score(work / "test.out", [small_data / "test.en"], metrics=["BLEU"])["BLEU"].score > 50
    assert "two-aligners" in (work / "report.html").read_text()
    assert "iwsltmt " not in again().stdout.replace("iwsltmt:", "")


@pytest.mark.parametrize(
    ("winner", "stages"),
    [
        ("itg", ["decode"]),
        ("hiero-joint", ["decode", "rerank"]),
        ("consensus", ["decode", "rerank", *["also-decode", "rerank"] * 2, "consensus"]),
    ],
)
def test_the_system_is_the_winner_and_can_be_moved(run, best, small_data, tmp_path, winner, stages):
    work, again = best
    (work / "choices" / "consensus").write_text(f"{winner}\n")
    again("test.out")
    system = shutil.move(work / "system", tmp_path)
    dev = run("restore", "--lang", "en", "-i", work / "trials" / f"{winner}.out").stdout.lower()
    work.rename(hidden := work.with_name("hidden"))
    try:
        assert [stage.name for stage in read_stages(system)][2:-1] == stages
        assert len(list(Path(system).glob("*.joint"))) == ("rerank" in stages)
        translator = Translator(system)
        test = translator.translate(small_data / "test.it")
        assert test == (hidden / "test.out").read_text().splitlines()
        assert "\n".join(translator.translate(small_data / "dev.it")).lower() == dev[:-1]
    finally:
        hidden.rename(work)


def test_a_given_decoder_is_refused(best):
    assert "chooses its decoder" in best[1]("DECODER=itg", fails=True).stderr
