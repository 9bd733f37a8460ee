"""Recipes and jobs on a real Slurm. `make test-slurm` runs these, by way of tests/with-slurm."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

SLOW_RECIPE = """\
include recipe.mk
made.txt: private override MEMORY = 300M
made.txt:
\tsh -c 'touch started; while [ ! -e go ]; do sleep 0.1; done; echo $$SLURM_JOB_ID > $@'
broken.txt:
\tsh -c 'echo the cause >&2; exit 3'
outer.txt:
\t+iwsltmt recipe .. DATA=inputs SRC=it TGT=en WORK=inner made.txt
\tcp inner/made.txt $@
"""


@pytest.fixture(autouse=True, scope="module")
def own_slurm():
    """These tests cancel and pre-empt jobs, so they must never reach a Slurm that is in use."""
    folder = os.environ.get("TEST_SLURM")
    if not folder or os.environ.get("SLURM_CONF") != f"{folder}/slurm.conf":
        pytest.exit("run these tests with `make test-slurm`", 1)


def jobs(work, states="all"):
    """Return the jobs and array tasks of a folder as (id, step, cores, memory)."""
    command = ["squeue", "--noheader", "--array", f"--states={states}", "--format=%i|%j|%C|%m|%Z"]
    rows = [row.split("|") for row in subprocess.check_output(command, text=True).splitlines()]
    return [
        (job, name.rsplit(".", 2)[0], cores, memory)
        for job, name, cores, memory, folder in rows
        if Path(folder).is_relative_to(work)
    ]


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.fixture
def start(launcher, small_data):
    """Return a function that starts a recipe on the cluster, as a terminal would."""
    started = []

    def start_recipe(recipe, work, *more):
        variables = f"DATA={small_data}", "SRC=it", "TGT=en", f"WORK={work}", "CLUSTER=slurm"
        command = [launcher, "recipe", recipe, *variables, *more]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        started.append(subprocess.Popen(command, start_new_session=True, **pipes))
        return started[-1]

    yield start_recipe
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
            process.communicate()


def finish(process, fails=False):
    text = process.communicate(timeout=600)[0]
    assert "Traceback" not in text, text
    assert bool(process.returncode) == fails, text
    return text


@pytest.fixture
def slow_recipe(tmp_path):
    (tmp_path / "Makefile").write_text(SLOW_RECIPE)
    return tmp_path


def named_log(text):
    return Path(re.findall(r"its log is (.*\.log)", text)[-1])


def test_slurm_listens_on_loopback_alone():
    settings = Path(os.environ["SLURM_CONF"]).read_text()
    ports = {f"{int(port):04X}" for port in re.findall(r"Port=(\d+)", settings)}
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    listening = [row[1].split(":") for row in sockets if row[3] == "0A"]
    assert [address[-2:] for address, port in listening if port in ports] == ["7F", "7F"]


def test_the_baseline_gives_the_files_of_a_local_run(start, finished_work, tmp_path):
    work = tmp_path / "100%j of 'it'"
    finish(start("baseline", work, "SHARDS=3", "MEMORY=2G", "-j2"))
    for name in "test.out", "test.scores", "test.derivations", "system/model/moses.ini":
        assert (work / name).read_bytes() == (finished_work / name).read_bytes(), name
    found = jobs(work)
    assert {"model+links", "model+lm.probing", "report.html"} < {step for _, step, *_ in found}
    assert {step for job, step, *_ in found if job.endswith("_2")} == {"tuned.ini", "test.out"}
    assert {job[2:] for job in found} == {("1", "2G")}
    assert all((work / "logs" / f"{step}.{job}.log").exists() for job, step, *_ in found)
    assert (work / "logs" / "test.out.time").read_text().count("\t\n") == 3
    assert not list(work.glob("logs/*.job"))


def test_after_a_cancelled_shard_make_does_only_what_is_missing(start, finished_work, tmp_path):
    process = start("baseline", tmp_path, "SHARDS=2", "-j2")
    wait_for((tmp_path / "tuned.ini.checkpoint").exists)
    while process.poll() is None:  # A shard may end before the signal reaches it.
        for job, *_ in jobs(tmp_path, "running"):
            if job.endswith("_1"):
                subprocess.run(["scancel", "--quiet", job], check=True)
        time.sleep(0.1)
    text = finish(process, fails=True)
    assert re.search(r"job \d+_1 for tuned.ini was cancelled|_1 .* cancelled in the queue", text)
    assert "_1" in named_log(text).read_text()
    assert not (tmp_path / "tuned.ini").exists()
    wait_for(lambda: not jobs(tmp_path, "pending,running"))
    text = finish(start("baseline", tmp_path, "SHARDS=2", "-j2"))
    assert "resuming after iteration" in text
    assert not re.search("iwsltmt (prepare|align|train-lm|extract-phrases)", text)
    assert (tmp_path / "test.out").read_bytes() == (finished_work / "test.out").read_bytes()


def test_a_failed_job_names_its_log(start, slow_recipe):
    text = finish(start(slow_recipe, slow_recipe / "w", "broken.txt"), fails=True)
    assert "for broken.txt failed with status 3" in text
    assert named_log(text).read_text() == "the cause\n"


@pytest.mark.parametrize("way", ["cancelled", "killed", "pre-empted"])
def test_a_job_that_is_stopped_fails_its_step(start, slow_recipe, way):
    work = slow_recipe / "w"
    process = start(slow_recipe, work, "made.txt")
    wait_for((work / "started").exists)
    ((job, *_),) = jobs(work)
    urgent = ["sbatch", "--partition=urgent", "--cpus-per-task=6", "--output=/dev/null"]
    command = {
        "cancelled": ["scancel", job],
        "killed": ["scancel", "--full", "--signal=KILL", job],
        "pre-empted": [*urgent, "--wrap=true"],
    }
    subprocess.run(command[way], check=True)
    text = finish(process, fails=True)
    assert f"job {job} for made.txt was cancelled, pre-empted or past a limit" in text
    assert way != "pre-empted" or "PREEMPTION" in named_log(text).read_text()
    assert not jobs(work, "pending,running")
    (work / "go").touch()
    finish(start(slow_recipe, work, "made.txt"))
    assert int((work / "made.txt").read_text()) > int(job)


def test_ctrl_c_cancels_this_runs_jobs_and_no_others(start, slow_recipe):
    ours, theirs = slow_recipe / "ours", slow_recipe / "theirs"
    other = start(slow_recipe, theirs, "made.txt")
    process = start("baseline", ours, "SHARDS=8", "-j2", "tuned.ini")
    task, *_ = wait_for(lambda: [job for job, *_ in jobs(ours, "pending") if "_" in job])
    os.killpg(process.pid, signal.SIGINT)
    finish(process, fails=True)
    wait_for(lambda: not jobs(ours, "pending,running"))
    wait_for(
        lambda: task.split("_")[0] in {job.split("_")[0] for job, *_ in jobs(ours, "cancelled")}
    )
    assert not (ours / "tuned.ini").exists()
    (theirs / "go").touch()
    finish(other)


def test_the_next_run_cancels_the_jobs_of_a_killed_one(start, slow_recipe):
    work = slow_recipe / "w"
    process = start(slow_recipe, work, "made.txt")
    wait_for((work / "started").exists)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    (orphan,) = jobs(work, "running")
    finish(start(slow_recipe, work, "broken.txt"), fails=True)
    assert orphan not in jobs(work, "running")


def test_a_recipe_within_a_recipe_is_no_job_but_its_steps_are(start, slow_recipe):
    work = slow_recipe / "w"
    (work / "inner").mkdir(parents=True)
    (work / "inner" / "go").touch()
    finish(start(slow_recipe, work, "outer.txt"))
    assert jobs(work) == [((work / "outer.txt").read_text().strip(), "made.txt", "1", "300M")]


def test_a_saved_aligner_runs_as_an_array(run, launcher, finished_work, tmp_path):
    stem = finished_work / "tokens" / "train"
    align = ["align", f"--source={stem}.it", f"--target={stem}.en", "--threads=1"]
    links = run(*align, "--save=model", "--scores=here", cwd=tmp_path).stdout
    command = [launcher, *align, "--load=model", "--scores=there"]
    assert run("job", "--cores=2", "--shards=2", *command, cwd=tmp_path).stdout == links
    assert (tmp_path / "here").read_bytes() == (tmp_path / "there").read_bytes()
    tasks = {(job.partition("_")[2], cores) for job, _, cores, _ in jobs(tmp_path)}
    assert tasks == {("", "2"), ("0", "2"), ("1", "2")}


def test_a_job_that_holds_every_core_does_its_own_shards(run, launcher, finished_work, tmp_path):
    command = (
        "translate",
        "--system",
        finished_work / "system",
        "-i",
        finished_work / "inputs/test.it",
    )
    text = run("job", "--cores=6", launcher, *command, cwd=tmp_path).stdout
    assert text == (finished_work / "test.out").read_text()
    assert not jobs(tmp_path, "pending")


def test_jobs_that_start_together_share_a_cold_cache(run, launcher, small_data, tmp_path):
    cold = os.environ | {"IWSLTMT_CACHE": str(tmp_path / "cache")}
    text = small_data / "test.en"
    score = "score", f"--hypothesis={text}", f"--reference={text}", "--metric=BLEU"
    options = {"cwd": tmp_path, "env": cold}
    command = [launcher, "job", launcher, *score]
    together = [subprocess.Popen(command, stdout=subprocess.PIPE, **options) for _ in range(3)]
    outputs = {process.communicate()[0].decode() for process in together}
    files = {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*")}
    assert outputs == {run(*score, **options).stdout} == {run(*score).stdout}
    assert files
    assert files == {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*")}
