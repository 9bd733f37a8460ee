"""The baseline recipe on all of europarl-en-fr. The result is kept; delete it to run this again."""

import shutil
from pathlib import Path

from benchmarks.harness import IWSLTMT, Usage, corpus, measure, print_table
from benchmarks.resuming import kept


def run(folder: Path) -> None:
    work = folder / "work"

    def whole_recipe() -> Usage:
        shutil.rmtree(work, ignore_errors=True)
        variables = f"DATA={corpus('europarl-en-fr')}", "SRC=en", "TGT=fr", f"WORK={work}"
        return measure(IWSLTMT, "recipe", "baseline", *variables, "THREADS=1")

    used = Usage(*kept(folder / "usage.json", whole_recipe))
    bleu = next(line.split()[1] for line in used.stdout.splitlines() if line.startswith("BLEU"))
    row = f"{used.cpu_seconds / 60:.1f}", f"{used.peak_mb:.0f}", bleu
    print_table(["CPU minutes", "peak MB", "BLEU"], [row])
