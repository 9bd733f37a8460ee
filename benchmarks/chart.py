"""Chart decoding beside Moses and Moses2 at their default pop limit of 1000.

All get the same filtered rule table, language model and initial weights. Loading is excluded by
taking away the time for a one-word input. Search quality is the mean model score.
"""

import statistics
from pathlib import Path

from benchmarks.chart_corpora import Aligned, europarl, tatoeba
from benchmarks.decode import without_loading
from benchmarks.harness import IWSLTMT, compare, measure, peer, print_table

EUROPARL_PAIRS, EUROPARL_SENTENCES = 10_000, 40
LONG_LINE = 200


def filtered_model(data: Aligned, text: Path, folder: Path, *flags: str) -> Path:
    ini, whole = folder / text.name / "moses.ini", folder / "moses.ini"
    if not whole.exists():
        options = *flags, "--lm", data.lm, "--output", folder, "--threads", 1
        measure(IWSLTMT, "extract-phrases", *data.arguments(), *options)
    if not ini.exists():
        measure(IWSLTMT, "filter", "--config", whole, "--input", text, "--output", ini.parent)
    return ini


def _side_by_side(name: str, ini: Path, text: Path, one_word: Path) -> None:
    flags = "-f", ini, "-output-hypo-score", "-threads", 1
    commands = {
        f"Moses, {name}": [peer("mosesdecoder/bin/moses"), *flags, "-v", 0],
        "Moses2": [peer("mosesdecoder/bin/moses2"), *flags],
        "decode": [IWSLTMT, "decode", *flags],
        "decode, pop limit 2000": [IWSLTMT, "decode", *flags, "-cbp", 2000],
    }
    measure(*commands["decode"], "-i", one_word)  # Fills the compile cache.
    runs = [without_loading(command, text, one_word) for command in commands.values()]
    scores = [[float(line.split()[0]) for line in run.stdout.splitlines()] for run, _ in runs]
    compare(
        dict(zip(commands, (run for run, _ in runs), strict=True)),
        mean_score=[f"{statistics.fmean(values):.4f}" for values in scores],
        load_CPU_s=[f"{load.cpu_seconds:.1f}" for _, load in runs],
    )


def _long_line(data: Aligned, folder: Path, one_word: Path) -> None:
    text, rows = folder / "long", []
    text.write_text(" ".join(data.test.read_text().split()[:LONG_LINE]) + "\n")
    for name, flag in ("fr", "--hierarchical"), ("fr-itg", "--itg"):
        ini = filtered_model(data, text, folder / name, flag)
        measure(IWSLTMT, "decode", "-f", ini, "-i", one_word)
        usage, _ = without_loading([IWSLTMT, "decode", "-f", ini], text, one_word)
        rows.append([flag, f"{usage.cpu_seconds:.2f}", f"{usage.peak_mb:.0f}"])
    print_table([f"a line of {LONG_LINE} words", "CPU s", "peak MB"], rows)


def run(folder: Path) -> None:
    one_word = folder / "one-word"
    one_word.write_text("merci\n")
    french = europarl(folder, EUROPARL_PAIRS, EUROPARL_SENTENCES)
    for name, data in ("zh", tatoeba(folder, "zh")), ("fr", french):
        ini = filtered_model(data, data.test, folder / name, "--hierarchical")
        _side_by_side(name, ini, data.test, one_word)
    _long_line(french, folder, one_word)
