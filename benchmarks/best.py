"""The recipe `best` on Tatoeba: its scores, its costs, and what each of its steps adds."""

import functools
import shutil
import statistics
from pathlib import Path
from typing import Any

from benchmarks.harness import IWSLTMT, corpus, measure, print_table
from benchmarks.resuming import kept
from iwsltmt import compare

LANGUAGES = ("it", "ar", "zh", "ja", "tr")
EFFORTS = ("full", "quick")


def train(folder: Path, language: str, effort: str) -> dict[str, Any]:
    """Run the recipe from nothing on one thread, and then its system again."""
    data, work = corpus(f"tatoeba-{language}-en"), folder / f"{language}-{effort}"
    shutil.rmtree(work, ignore_errors=True)
    variables = f"DATA={data}", f"SRC={language}", "TGT=en", f"WORK={work}", f"EFFORT={effort}"
    training = measure(IWSLTMT, "recipe", "best", *variables, "THREADS=1")
    source = data / f"test.{language}"
    again = measure(IWSLTMT, "translate", "--system", work / "system", "--threads", 1, stdin=source)
    outputs = [work / "variants" / "baseline.out", work / "test.out"]
    baseline, best = compare(outputs, sorted(data.glob("test.en*")), "en", True, ["BLEU"])
    _, *choices = (line.split("\t") for line in (work / "choices.tsv").read_text().splitlines())
    size = sum(path.stat().st_size for path in (work / "system").rglob("*"))
    return {
        "baseline": baseline["BLEU"].score,
        "best": best["BLEU"].score,
        "CPU minutes": training.cpu_seconds / 60,
        "peak MB": training.peak_mb,
        "system MB": size / 1e6,
        "sentences a CPU second": again.stdout.count("\n") / again.cpu_seconds,
        "same as test.out": again.stdout == outputs[1].read_text(),
        "gains": {f"{row[0]}: {row[1]}": row[3] + "*" * (row[4] == "yes") for row in choices},
    }


def result(folder: Path, language: str, effort: str) -> dict[str, Any]:
    compute = functools.partial(train, folder, language, effort)
    return kept(folder / f"{language}-{effort}.json", compute)


def run(folder: Path) -> None:
    for effort in EFFORTS:
        results = [result(folder, language, effort) for language in LANGUAGES]
        gains = [one.pop("gains") for one in results]
        rows = [[name, *(one[name] for one in results)] for name in results[0]]
        rows = [[name, *(f"{v:.2f}" for v in [*row, statistics.fmean(row)])] for name, *row in rows]
        print_table([effort, *LANGUAGES, "mean"], rows)
        names = dict.fromkeys(name for one in gains for name in one)
        rows = [[name, *(one.get(name, "") for one in gains)] for name in names]
        print_table(["dev gain, * if kept", *LANGUAGES], rows)
