"""BLEU on ted-en-fr against the words that each method of `select-data` adds from Europarl.

Every point is a run of the baseline recipe. Its score is kept, so a stopped benchmark resumes:
after a change of iwsltmt, remove the benchmark's folder. The plot is left there, as selection.svg.
"""

import itertools
import math
import shutil
import statistics
from pathlib import Path

from benchmarks.harness import IWSLTMT, Usage, corpus, measure, print_table
from benchmarks.plot import Axis, plot
from benchmarks.resuming import kept
from iwsltmt import compare
from iwsltmt.core.files import copy_file
from iwsltmt.formats.text import read_lines, split_tokens, write_lines
from iwsltmt.select.choices import METHODS

LANGUAGES = "en", "fr"
SIZES = 250_000, 950_000
#: These are tuned with three seeds at the largest size, and all else with one.
HEADLINE = "random", "moore-lewis"


def sides(stem: Path) -> list[Path]:
    return [Path(f"{stem}.{lang}") for lang in LANGUAGES]


def select(folder: Path, method: str) -> Usage:
    """Choose the largest size from the raw pool. The smaller ones are its beginnings."""
    ted, pool = corpus("ted-en-fr"), corpus("europarl-en-fr") / "train"
    texts = "--pool", *sides(pool), "--in-domain", *sides(ted / "train"), "--test", ted / "test.en"
    options = "--method", method, "--size", f"{SIZES[-1]}w", "-o", folder / method, "--threads", 1
    used = kept(
        folder / f"{method}.json", lambda: measure(IWSLTMT, "select-data", *texts, *options)
    )
    return Usage(*used)


def write_data(data: Path, added: Path, words: float) -> None:
    """Write ted-en-fr, with the pairs of `added` that it takes to reach so many source words."""
    ted = corpus("ted-en-fr")
    totals = itertools.accumulate(len(split_tokens(line)) for line in read_lines(sides(added)[0]))
    pairs = sum(before < words for before in itertools.chain([0], totals))
    for lang, side in zip(LANGUAGES, sides(added), strict=True):
        more = itertools.islice(read_lines(side), pairs)
        write_lines(data / f"train.{lang}", [*read_lines(ted / f"train.{lang}"), *more])
        for stem in ("dev", "test"):
            copy_file(ted / f"{stem}.{lang}", data / f"{stem}.{lang}")


def outputs(folder: Path, name: str, added: Path, words: float, seeds: int = 1) -> list[Path]:
    """Return a system's translation of the test set after each tuning."""
    paths, work = [folder / f"{name}.{seed}.out" for seed in range(seeds)], folder / name
    for seed, path in enumerate(paths):
        if not path.exists():
            if not (work / "data" / "test.fr").exists():
                write_data(work / "data", added, words)
            variables = f"DATA={work / 'data'}", "SRC=en", "TGT=fr", f"WORK={work}", f"SEED={seed}"
            measure(IWSLTMT, "recipe", "baseline", *variables, "THREADS=1", "test.out")
            copy_file(work / "test.out", path)
    shutil.rmtree(work, ignore_errors=True)
    return paths


def chosen_outputs(folder: Path, method: str, words: int) -> list[Path]:
    select(folder, method)
    seeds = 3 if method in HEADLINE and words == SIZES[-1] else 1
    return outputs(folder, f"{method}-{words}", folder / method, words, seeds)


def scored(paths: list[Path]) -> list:
    results = compare(paths, [corpus("ted-en-fr") / "test.fr"], "fr", True, ["BLEU"])
    return [result["BLEU"] for result in results]


def mean_bleu(paths: list[Path]) -> float:
    return statistics.fmean(result.score for result in scored(paths))


def run(folder: Path) -> None:
    rivals = zip(*(chosen_outputs(folder, method, SIZES[-1]) for method in HEADLINE), strict=True)
    print_table(
        ["seed", *HEADLINE, "p"],
        [
            [seed, f"{first.score:.2f}", f"{second.score:.2f}", f"{second.p_value:.3f}"]
            for seed, (first, second) in enumerate(scored(list(pair)) for pair in rivals)
        ],
    )
    pool = corpus("europarl-en-fr") / "train"
    alone, curves, rows = mean_bleu(outputs(folder, "none", pool, 0)), {}, []
    for method in METHODS:
        used = select(folder, method)
        scores = [mean_bleu(chosen_outputs(folder, method, words)) for words in SIZES]
        words = sum(len(split_tokens(line)) for line in read_lines(sides(folder / method)[0]))
        added = [min(words, size) / 1000 for size in SIZES]
        curves[method] = [(0, alone), *zip(added, scores, strict=True)]
        cost = f"{used.cpu_seconds:.1f}", f"{used.peak_mb:.0f}"
        rows.append([method, *(f"{score:.2f}" for score in scores), words, *cost])
    print_table(["BLEU", *(f"{size}w" for size in SIZES), "words", "CPU s", "peak MB"], rows)
    whole = mean_bleu(outputs(folder, "whole", pool, math.inf))
    print_table(
        ["added", "BLEU"], [["nothing", f"{alone:.2f}"], ["the whole pool", f"{whole:.2f}"]]
    )
    heights = [whole, *(score for curve in curves.values() for _, score in curve)]
    across = Axis("source words added, in thousands", range(0, SIZES[-1] // 1000 + 200, 200))
    up = Axis("BLEU", range(math.floor(min(heights)), math.ceil(max(heights) + 0.5) + 1))
    plot(folder / "selection.svg", across, up, curves, {"the whole pool": whole})
