"""`decode` against Moses2 with ProbingPT, on the test sentences of bench-fr-en.

Both get the same filtered tables and compiled language model, and take turns. Loading is excluded
by taking away the time for a one-word input. Search quality is the mean model score. The dev
sentences set our beam. Other beams, and Moses too, give the plot of score against time that the
docs show.
"""

import dataclasses
import functools
import gzip
import math
import statistics
import sys
from pathlib import Path

from benchmarks.harness import IWSLTMT, Usage, compare, corpus, measure, peer, print_table
from benchmarks.plot import Axis, plot
from benchmarks.resuming import kept
from benchmarks.workloads import trained_model
from iwsltmt.formats.moses_ini import (
    LANGUAGE_MODEL,
    PHRASE_TABLE,
    REORDERING_TABLE,
    read_ini,
    write_ini,
)

EFFORTS = {
    "decode": (10, 20, 40, 70, 150),
    "Moses2": (100, 400, 1000),
    "Moses": (100, 400),
}


def probing_model(ini_path: Path, lm: Path, folder: Path) -> Path:
    """Return an ini for Moses2's fastest table, which holds the reordering scores too."""
    result, ini = folder / "moses2.ini", read_ini(ini_path)
    if result.exists():
        return result
    by_kind = {feature.kind: feature for feature in ini.features}
    phrases, reordering = by_kind[PHRASE_TABLE], by_kind[REORDERING_TABLE]
    merged = folder / "merged-table"
    with gzip.open(phrases.path) as a, gzip.open(reordering.path) as b, merged.open("wb") as out:
        for entry, orientations in zip(a, b, strict=True):
            scores = orientations.split(b"|||")[2].strip()
            out.write(b"%b {{LexRO %b}}\n" % (entry.rstrip(), scores))
    create = peer("mosesdecoder/bin/CreateProbingPT")
    sizes = "--num-scores", 4, "--num-lex-scores", 6, "--log-prob"
    measure(create, *sizes, "--input-pt", merged, "--output-dir", folder / "probing")
    merged.unlink()
    by_kind[PHRASE_TABLE] = dataclasses.replace(phrases, kind="ProbingPT", path=folder / "probing")
    options = {**reordering.options, "property-index": "0"}
    by_kind[REORDERING_TABLE] = dataclasses.replace(reordering, options=options, path=None)
    by_kind[LANGUAGE_MODEL] = dataclasses.replace(by_kind[LANGUAGE_MODEL], path=lm)
    write_ini(dataclasses.replace(ini, features=list(by_kind.values())), result)
    return result


def without_loading(command: list[object], text: Path, one_word: Path) -> tuple[Usage, Usage]:
    """Return a run less the time to load, and that load."""
    load, whole = (measure(*command, "-i", path) for path in (one_word, text))
    cpu, wall = whole.cpu_seconds - load.cpu_seconds, whole.wall_seconds - load.wall_seconds
    return whole._replace(cpu_seconds=cpu, wall_seconds=wall), load


def mean_score(usage: Usage) -> float:
    return statistics.fmean(float(line.split()[0]) for line in usage.stdout.splitlines())


def draw_curves(folder: Path, commands: dict[str, list[object]], text: Path) -> None:
    """Plot score against time. Each command ends in the flag that takes its EFFORTS."""

    def point(name: str, effort: int) -> tuple[float, float]:
        usage, _ = without_loading([*commands[name], effort], text, folder / "one-word")
        return usage.cpu_seconds, mean_score(usage)

    curves = {
        name: [
            kept(folder / f"{name}-{n}.json", functools.partial(point, name, n)) for n in efforts
        ]
        for name, efforts in EFFORTS.items()
    }
    print_table(
        ["", "beam or pop limit", "CPU s", "mean score"],
        [
            [name, effort, f"{seconds:.2f}", f"{score:.4f}"]
            for name, points in curves.items()
            for effort, (seconds, score) in zip(EFFORTS[name], points, strict=True)
        ],
    )
    across = Axis("CPU seconds, as a power of 2", range(-2, 8))
    up = Axis("mean model score", [-87.8, -87.7, -87.6, -87.5, -87.4, -87.3])
    logarithmic = {name: [(math.log2(x), y) for x, y in points] for name, points in curves.items()}
    plot(folder / "decoding.svg", across, up, logarithmic, {})


def time_start(one_word: Path) -> None:
    """One word from moses-small's text files, against the import that no run can avoid."""
    commands = {
        "python -c 'import numba'": [sys.executable, "-c", "import numba"],
        "echo merci, decode": [IWSLTMT, "decode", "-f", corpus("moses-small") / "moses.ini"],
    }
    runs = [[measure(*command, stdin=one_word) for command in commands.values()] for _ in range(5)]
    compare({name: sorted(usages)[2] for name, *usages in zip(commands, *runs, strict=True)})


def run(folder: Path) -> None:
    data, moses2 = corpus("bench-fr-en"), peer("mosesdecoder/bin/moses2")
    text, one_word = data / "test.fr", folder / "one-word"
    one_word.write_text("merci\n")
    ini = trained_model(folder, data / "train.fr", data / "train.en", data / "train.align", text)
    measure(IWSLTMT, "compile", "--config", ini, "--output", folder / "compiled")
    ours = [IWSLTMT, "decode", "-f", folder / "compiled" / "moses.ini", "-output-hypo-score"]
    measure(*ours, "-i", text)
    cube = "-output-hypo-score", "-threads", 1, "-search-algorithm", 1, "-cube-pruning-pop-limit"
    theirs = [moses2, "-f", probing_model(ini, folder / "compiled" / "LM0.probing", folder), *cube]
    commands = {
        "Moses2, pop limit 1000": [*theirs, 1000],
        "decode": [*ours, "-threads", 1],
        "decode, 2 threads": [*ours, "-threads", 2],
    }
    rounds = [[without_loading(c, text, one_word) for c in commands.values()] for _ in range(5)]
    runs = {name: sorted(own)[2] for name, *own in zip(commands, *rounds, strict=True)}
    compare(
        {name: usage for name, (usage, _) in runs.items()},
        mean_score=[f"{mean_score(usage):.4f}" for usage, _ in runs.values()],
        load_CPU_s=[f"{load.cpu_seconds:.2f}" for _, load in runs.values()],
    )
    one, two = runs["decode"][0], runs["decode, 2 threads"][0]
    same = "identical" if one.stdout == two.stdout else "DIFFERENT"
    print(f"Two threads: {one.wall_seconds / two.wall_seconds:.2f} times as fast, {same} output.\n")
    time_start(one_word)
    moses = [peer("mosesdecoder/bin/moses"), "-f", ini, "-v", 0, *cube]
    beams = [*ours, "-threads", 1, "-beam-size"]
    draw_curves(folder, {"decode": beams, "Moses2": theirs, "Moses": moses}, text)
