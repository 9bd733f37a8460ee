import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from iwsltmt import UserError, run_recipe
from iwsltmt.report.training import read_stage_times

SAMPLE = Path(__file__).parents[2] / "data" / "sample"
RECIPE = """\
include recipe.mk
deep/big.txt:
\tmkdir -p deep
\t$(IWSLTMT_PYTHON) -c 'print(len(b"x" * 300_000_000))' > $@
\tsleep 0.2
pipe.txt:
\t(yes 2> $@.errors; true) | head -1 > $@
\techo $(shell echo from make) >> $@
outer.txt:
\t+iwsltmt recipe .. DATA=inputs SRC=it TGT=en WORK=inner deep/big.txt && touch $@
broken.txt:
\ttouch $@; exit 3
slow.txt:
\techo $$$$ > pid; exec sleep 60
"""


@pytest.fixture
def make(tmp_path):
    """The command that runs a recipe with steps of its own in tmp_path/w."""
    (tmp_path / "Makefile").write_text(RECIPE)
    return "recipe", tmp_path, f"DATA={SAMPLE}", "SRC=it", "TGT=en", f"WORK={tmp_path / 'w'}"


def test_a_step_is_timed_as_it_was_last_made(run, make, tmp_path):
    for _ in range(2):
        run(*make, "-B", "deep/big.txt", "outer.txt")
    stages = read_stage_times(tmp_path / "w")
    assert [stage.target for stage in stages] == ["deep/big.txt", "inner/deep/big.txt"]
    assert 300e6 < stages[0].memory < 400e6
    assert 0 < stages[0].cpu < stages[0].wall - 0.15
    assert len((tmp_path / "w/logs/deep+big.txt.time").read_text().splitlines()) == 1 + 3


def test_commands_behave_as_under_a_plain_shell(run, make, tmp_path):
    run(*make, "pipe.txt", env=os.environ | {"CLUSTER": "a site's own name"})
    assert (tmp_path / "w/pipe.txt").read_text() == "y\nfrom make\n"
    assert (tmp_path / "w/pipe.txt.errors").read_text() == ""
    assert "Error 3" in run(*make, "broken.txt", fails=True).stderr
    assert not (tmp_path / "w/broken.txt").exists()


def test_terminating_make_ends_its_command(launcher, make, tmp_path):
    pid = tmp_path / "w/pid"
    with subprocess.Popen([launcher, *make, "slow.txt"]) as process:
        while process.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert not Path("/proc", pid.read_text().strip()).exists()


def test_a_cluster_without_slurm_is_refused_before_any_work(tmp_path, monkeypatch):
    (tmp_path / "make").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    given = {"DATA": SAMPLE, "SRC": "it", "TGT": "en", "WORK": tmp_path / "w", "CLUSTER": "slurm"}
    with pytest.raises(UserError, match="sbatch is not on the PATH"):
        run_recipe("baseline", given)
    assert not (tmp_path / "w").exists()
