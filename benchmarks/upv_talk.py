"""The recipe upv2010-talk with all its variants: ted-en-fr, and a tenth of the paper's sizes."""

from pathlib import Path

from benchmarks.harness import IWSLTMT, corpus, measure, print_table
from benchmarks.selection import scored


def run(folder: Path) -> None:
    texts = f"DATA={corpus('ted-en-fr')}", f"POOL={corpus('europarl-en-fr') / 'train'}"
    variables = *texts, "SIZE=50000", "SRC=en", "TGT=fr", f"WORK={folder}", "THREADS=1"
    measure(IWSLTMT, "recipe", "upv2010-talk", *variables, "-j", 2)
    paths = sorted((folder / "variants").iterdir())
    rows = zip(paths, scored(paths), strict=True)
    print_table(["variant", "BLEU"], [[path.stem, f"{bleu.score:.2f}"] for path, bleu in rows])
