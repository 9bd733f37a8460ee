import contextlib
import gzip
import os
import random
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from iwsltmt import UserError, run_recipe

BASELINE = Path(__file__).parents[2] / "recipes" / "baseline"


def contents(work):
    """Return the files that a run made, with the folder's own name taken out of the inis."""
    about_the_run = ("settings", "logs", "report.html")
    files = (path for path in work.rglob("*") if path.is_file())
    made = (path for path in files if path.relative_to(work).parts[0] not in about_the_run)
    return {str(p.relative_to(work)): p.read_bytes().replace(bytes(work), b"WORK") for p in made}


def variables(data, work):
    return f"DATA={data}", "SRC=it", "TGT=en", f"WORK={work}"


def test_a_run_leaves_output_scores_and_a_system(finished_work, small_data):
    output = (finished_work / "test.out").read_text()
    assert len(output.splitlines()) == len((small_data / "test.en").read_text().splitlines())
    assert (finished_work / "variants" / "baseline.out").read_text() == output
    name, score, *_ = (finished_work / "test.scores").read_text().split()
    assert (name, float(score) > 30) == ("BLEU", True)


def test_killed_parallel_runs_end_with_the_files_of_an_unbroken_one(
    launcher, small_data, finished_work, tmp_path
):
    command = [launcher, "recipe", "baseline", *variables(small_data, tmp_path), "-j", "2"]
    moments, kills = random.Random(0), 0
    while True:
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, start_new_session=True
        ) as process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                assert process.wait(moments.uniform(0.3, 1.2) * 1.15**kills) == 0
                break
            os.killpg(process.pid, signal.SIGKILL)
            kills += 1
    assert kills
    assert contents(tmp_path) == contents(finished_work)


def test_make_takes_relative_paths_of_any_spelling_and_compressed_data(
    small_data, finished_work, tmp_path
):
    data, work = "my $data; `x` 'é'", "work #1 (it)"
    shutil.copytree(small_data, tmp_path / data)
    plain = tmp_path / data / "train.en"
    plain.with_name("train.en.gz").write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    environment = os.environ | {"PWD": str(tmp_path), "MAKELEVEL": "0"}
    command = ["make", "-j2", "-C", BASELINE, *variables(data, work)]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / work / "test.out").read_text() == (finished_work / "test.out").read_text()


def test_only_what_depends_on_a_change_is_redone(run, small_data, tmp_path):
    data = shutil.copytree(small_data, tmp_path / "data")

    def steps(*more):
        arguments = *variables(data, tmp_path / "work"), "model/lm.probing", *more
        return [
            line.split()[1]
            for line in run("recipe", "baseline", *arguments).stdout.splitlines()
            if line.startswith("iwsltmt")
        ]

    assert steps() == ["prepare", "train-lm"]
    assert steps() == []
    assert steps("ORDER=3") == ["train-lm"]
    (data / "mono.en").write_text("Zebras graze.\n")
    assert steps("ORDER=3") == ["prepare", "train-lm"]
    assert b"zebras" in (tmp_path / "work/model/lm.probing").read_bytes()


def test_own_links_and_language_model_are_used(run, small_data, finished_work, tmp_path):
    (tmp_path / "links").write_text("0-0\n" * 900)
    own = f"LM={finished_work / 'model/lm.probing'}", f"ALIGNMENT={tmp_path / 'links'}"
    run("recipe", "baseline", *variables(small_data, tmp_path / "w"), *own, "model/moses.ini")
    assert not {"links", "lm.probing"} & {path.name for path in (tmp_path / "w/model").iterdir()}
    table = gzip.decompress((tmp_path / "w/model/phrase-table.gz").read_bytes())
    assert {line.split(b" ||| ")[3] for line in table.splitlines()} == {b"0-0"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"WORK": ""}, "expected WORK=DIR"),
        ({"ORDER": "11"}, "expected ORDER=1..10, found 11"),
        ({"SRC": "it; x"}, "expected SRC=CODE"),
        ({"SOURCE": "it"}, "no variable SOURCE"),
        ({"SRC": "fr"}, "train.fr: is missing"),
        ({"LM": "absent"}, "LM=absent is not a file"),
    ],
)
def test_mistakes_are_refused_before_any_work(small_data, tmp_path, changes, message):
    given = {"DATA": small_data, "SRC": "it", "TGT": "en", "WORK": tmp_path / "work"}
    with pytest.raises(UserError, match=message):
        run_recipe("baseline", given | changes)
    assert not (tmp_path / "work").exists()


def test_a_short_reference_is_refused_before_any_work(small_data, tmp_path):
    data = shutil.copytree(small_data, tmp_path / "data")
    (data / "test.en.1").write_text("One line.\n")
    with pytest.raises(UserError, match=r"test.en.1: has 1 lines but .*test.it has 40"):
        run_recipe("baseline", {"DATA": data, "SRC": "it", "TGT": "en", "WORK": tmp_path / "work"})


def test_make_help_lists_the_variables():
    assert "ORDER=" in subprocess.check_output(["make", "-C", BASELINE, "help"], text=True)
