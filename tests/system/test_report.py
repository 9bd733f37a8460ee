import hashlib
import os
import shutil

import pytest

from iwsltmt import FormatError, Translator, UserError
from iwsltmt.formats.derivations import read_derivations
from iwsltmt.formats.tuning_curve import read_curve
from iwsltmt.system.report import report_work


@pytest.fixture
def work(finished_work, tmp_path):
    return shutil.copytree(finished_work, tmp_path / "work", symlinks=True)


def test_a_recipe_leaves_a_report_with_every_part(finished_work, small_data):
    page = (finished_work / "report.html").read_text()
    bleu = (finished_work / "test.scores").read_text().split()[1]
    checksum = hashlib.sha256((small_data / "train.it").read_bytes()).hexdigest()
    best = max(read_curve(finished_work / "tuned.ini"))
    for part in (
        f"<b>{bleu}</b>", f"tuned.ini: {best:.2f}", "LexicalReordering0", "data-word=", checksum,
        "<code>model/links</code></td><td>align<", f"recipe baseline DATA={small_data} SRC=it",
        "distortion-limit=6", "numba 0.", "train-lm -o 5",
    ):  # fmt: skip
        assert part in page


def test_derivations_are_those_of_the_output(finished_work):
    outputs = (finished_work / "test.out").read_text().splitlines()
    found = read_derivations(finished_work / "test.derivations", len(outputs))
    known = set((finished_work / "tokens/train.it").read_text().replace("&apos;", "'").split())
    assert [one.line for one in found] == list(range(1, len(outputs) + 1))
    for one, output in zip(found, outputs, strict=True):
        assert "".join(one.target).lower() == output.replace(" ", "").lower()
        covered = sorted(i for begin, end, _, _ in one.phrases for i in range(begin, end))
        assert covered == list(range(len(one.source)))
        assert one.unknown == [i for i, word in enumerate(one.source) if word not in known]


def test_derivations_skip_opening_blank_lines_and_are_not_for_cues(finished_work, tmp_path):
    translator, path = Translator(finished_work / "system", 1), tmp_path / "derivations"
    translator.translate_file([""] * 5000 + ["Grazie."], tmp_path / "out", derivations=path)
    assert [one.line for one in read_derivations(path, 5001) if one.source] == [5001]
    with pytest.raises(UserError, match="not for subtitles"):
        translator.translate_file(["Grazie."], tmp_path / "out", "cues", derivations=path)


def test_the_report_is_made_again_only_when_it_is_stale(run, small_data, work):
    command = "recipe", "baseline", f"DATA={small_data}", "SRC=it", "TGT=en", f"WORK={work}"
    assert "iwsltmt" not in run(*command, "THREADS=1").stdout.replace("iwsltmt:", "")
    shutil.copy(small_data / "test.en", work / "variants" / "oracle.out")
    assert "iwsltmt report" in run(*command, "THREADS=1", "report.html").stdout
    assert '"names":["baseline","oracle","test.out"]' in (work / "report.html").read_text()


def test_a_run_with_choices_other_tunings_and_an_old_variant(work):
    (work / "tuned.ini").rename(work / "model" / "other.ini")
    (work / "choices.tsv").write_text("a\tb\tc\td\te\nscheme\t<b>\t20.10\t\tno\n")
    (work / "logs" / "test.out.time").write_text("iwsltmt times 1\t1\ttest.out\n17")
    (work / "variants" / "old.out").write_text("Of another test set.\n")
    os.utime(work / "variants" / "old.out", (0, 0))
    report_work(work)
    assert "<h2>Tuning" not in (work / "report.html").read_text()
    report_work(work, tunings=[work / "model" / "other.ini"])
    page = (work / "report.html").read_text()
    for part in "<bdi>model/other.ini</bdi>", "&lt;b&gt;</span>", '"names":["test.out"]':
        assert part in page


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(FormatError, match="give the WORK of a finished recipe"):
        report_work(tmp_path)
