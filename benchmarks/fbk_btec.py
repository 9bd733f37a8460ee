"""The recipe fbk2009-btec with all its variants, on Tatoeba's Arabic and Turkish."""

from pathlib import Path

from benchmarks.harness import IWSLTMT, corpus, measure, print_table
from iwsltmt import score


def run(folder: Path) -> None:
    for lang in "ar", "tr":
        data, work = corpus(f"tatoeba-{lang}-en"), folder / lang
        variables = f"DATA={data}", f"SRC={lang}", "TGT=en", f"WORK={work}", "THREADS=1"
        measure(IWSLTMT, "recipe", "fbk2009-btec", *variables)
        references = sorted(data.glob("test.en*"))
        scores = {
            path.stem: score(path, references, metrics=["BLEU"], lowercase=True)["BLEU"].score
            for path in sorted((work / "variants").iterdir())
        }
        print_table([lang, "BLEU"], [[name, f"{bleu:.2f}"] for name, bleu in scores.items()])
