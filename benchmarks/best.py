"""The recipe `best` on Tatoeba: its scores, its costs, and what each of its steps adds."""

import functools
import shutil
import statistics
from pathlib import Path
from typing import Any

from benchmarks.harness import IWSLTMT, Usage, corpus, measure, print_table
from benchmarks.resuming import kept
from iwsltmt import compare

LANGUAGES = ("it", "ar", "zh", "ja", "tr")
EFFORTS = ("full", "quick")


def make(folder: Path, language: str, effort: str, seed: int = 0) -> tuple[Usage, float, float]:
    """Run the recipe on one thread. Return its cost, and the baseline's and its own BLEU."""
    data, work = corpus(f"tatoeba-{language}-en"), folder / f"{language}-{effort}"
    variables = f"DATA={data}", f"SRC={language}", "TGT=en", f"WORK={work}", f"EFFORT={effort}"
    used = measure(IWSLTMT, "recipe", "best", *variables, f"SEED={seed}", "THREADS=1")
    outputs = [work / "variants" / "baseline.out", work / "test.out"]
    baseline, best = compare(outputs, sorted(data.glob("test.en*")), "en", True, ["BLEU"])
    return used, baseline["BLEU"].score, best["BLEU"].score


def train(folder: Path, language: str, effort: str) -> dict[str, Any]:
    """Run the recipe from nothing, and then its system again."""
    work = folder / f"{language}-{effort}"
    shutil.rmtree(work, ignore_errors=True)
    training, baseline, best = make(folder, language, effort)
    source = corpus(f"tatoeba-{language}-en") / f"test.{language}"
    again = measure(IWSLTMT, "translate", "--system", work / "system", "--threads", 1, stdin=source)
    _, *choices = (line.split("\t") for line in (work / "choices.tsv").read_text().splitlines())
    size = sum(path.stat().st_size for path in (work / "system").rglob("*"))
    return {
        "baseline": baseline,
        "best": best,
        "CPU minutes": training.cpu_seconds / 60,
        "peak MB": training.peak_mb,
        "system MB": size / 1e6,
        "sentences a CPU second": again.stdout.count("\n") / again.cpu_seconds,
        "same as test.out": again.stdout == (work / "test.out").read_text(),
        "gains": {f"{row[0]}: {row[1]}": row[3] + "*" * (row[4] == "yes") for row in choices},
    }


def result(folder: Path, language: str, effort: str) -> dict[str, Any]:
    compute = functools.partial(train, folder, language, effort)
    return kept(folder / f"{language}-{effort}.json", compute)


def with_seed(folder: Path, language: str, seed: int) -> float:
    """Return the full recipe's BLEU with another seed. Make redoes only what depends on that."""
    path = folder / f"{language}-seed-{seed}.json"
    return kept(path, lambda: make(folder, language, "full", seed)[2])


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
    rows = [[seed, *(f"{with_seed(folder, x, seed):.2f}" for x in LANGUAGES)] for seed in (1, 2)]
    print_table(["full, with the seed", *LANGUAGES], rows)
