import pytest
import sacrebleu

from iwsltmt import UserError, choose_system

REFERENCE = ["the cat sat on the mat today", "a dog ran down the long road"]
POOR = ["the cat sat on a rug", "a dog ran up"]
FAIR = ["the cat sat on the mat", "a dog ran down a road"]


def test_the_best_rival_wins_only_by_the_margin():
    candidates = {"poor": POOR, "fair": FAIR, "same": FAIR}
    trials = choose_system(candidates, [REFERENCE])
    wanted = [sacrebleu.corpus_bleu(text, [REFERENCE]).score for text in candidates.values()]
    assert [trial.bleu for trial in trials] == pytest.approx(wanted)
    assert [trial.kept for trial in trials] == [False, True, False]
    strict = choose_system(candidates, [REFERENCE], margin=trials[1].gain + 0.01)
    assert [trial.kept for trial in strict] == [True, False, False]


def test_the_command_names_the_winner_and_records_the_rivals(run, write, tmp_path):
    files = write("fair.out", FAIR), write("poor.out", POOR), write("right.out", REFERENCE)
    options = "--reference", files[2], "--record", tmp_path / "record", "--step", "tables"
    assert run("choose", *files, *options).stdout == "right\n"
    rows = [line.split("\t") for line in (tmp_path / "record").read_text().splitlines()]
    assert [(row[0], row[1], row[3][0], row[4]) for row in rows] == [
        ("tables", "poor", "-", "no"),
        ("tables", "right", "+", "yes"),
    ]
    twin = write("fair.txt", POOR)
    assert "one name" in run("choose", files[0], twin, *options, fails=True).stderr


def test_a_translation_of_another_length_is_refused():
    with pytest.raises(UserError, match="has 2 lines but"):
        choose_system({"short": FAIR[:1]}, [REFERENCE])
