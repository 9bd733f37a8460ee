"""The baseline recipe on all of europarl-en-fr, tuned and tested on its own dev and test.

The training text also has ted-en-fr's 6,887 pairs, so it is that of `selection`'s whole pool. The
result is kept: delete it to run this again.
"""

import math
import shutil
from pathlib import Path

from benchmarks.harness import IWSLTMT, Usage, corpus, measure, print_table
from benchmarks.resuming import kept
from benchmarks.selection import write_data
from iwsltmt.core.files import copy_file


def whole_recipe(data: Path, work: Path) -> Usage:
    europarl = corpus("europarl-en-fr")
    write_data(data, europarl / "train", math.inf)
    for name in ("dev.en", "dev.fr", "test.en", "test.fr"):
        copy_file(europarl / name, data / name)
    shutil.rmtree(work, ignore_errors=True)
    variables = f"DATA={data}", "SRC=en", "TGT=fr", f"WORK={work}", "THREADS=1"
    return measure(IWSLTMT, "recipe", "baseline", *variables)


def run(folder: Path) -> None:
    used = Usage(
        *kept(folder / "usage.json", lambda: whole_recipe(folder / "data", folder / "work"))
    )
    bleu = next(line.split()[1] for line in used.stdout.splitlines() if line.startswith("BLEU"))
    row = f"{used.cpu_seconds / 60:.1f}", f"{used.peak_mb:.0f}", bleu
    print_table(["CPU minutes", "peak MB", "BLEU"], [row])
