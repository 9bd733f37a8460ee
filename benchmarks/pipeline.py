"""The whole baseline recipe beside Moses's usual pipeline, from raw tatoeba-ja-en to test output.

Moses has its tokenizer and lowercaser (fugashi for Japanese), mgiza, lexicalised reordering, a
5-gram model from lmplz, and kbmira. It decodes by cube pruning with a pop limit of 400. It is slow,
so each of its steps is kept: delete its folder to run it again.
"""

import shlex
import shutil
import sys
from pathlib import Path

from benchmarks.harness import IWSLTMT, Usage, compare, corpus, measure, peer, print_table
from benchmarks.resuming import in_turn, kept
from iwsltmt import score
from iwsltmt.formats.text import read_lines, write_lines

SEGMENT = """import sys, fugashi
tagger = fugashi.Tagger("-Owakati")
for line in sys.stdin: print(tagger.parse(line.strip()))"""
SEARCH = "-search-algorithm 1 -cube-pruning-pop-limit 400 -s 400 -threads 1 -v 0"
#: Shell commands, which run in Moses's folder.
STEPS = {
    "prepare": """
        lower() { perl $scripts/tokenizer/lowercase.perl; }
        english() { perl $scripts/tokenizer/tokenizer.perl -q -l en | lower; }
        for stem in train dev test; do
          "$python" -c "$segment" < "$data/$stem.ja" | lower |
            perl $scripts/tokenizer/escape-special-chars.perl > $stem.ja
        done
        english < "$data/train.en" > train.en
        n=0; for file in "$data"/dev.en*; do english < "$file" > reference$((n++)); done
        perl $scripts/training/clean-corpus-n.perl train ja en clean 1 80""",
    "language model": """
        "$kenlm/lmplz" -o 5 -S 500M -T . < train.en > lm.arpa
        "$kenlm/build_binary" lm.arpa lm.probing""",
    "train": """
        rm -rf train
        perl $scripts/training/train-model.perl -root-dir train -corpus clean -f ja -e en \
          -alignment grow-diag-final-and -reordering msd-bidirectional-fe -cores 1 \
          -lm "0:5:$PWD/lm.probing:8" -mgiza -mgiza-cpus 1 -external-bin-dir "$PWD/tools" """,
    "tune": """
        rm -rf tune
        perl $scripts/training/mert-moses.pl "$PWD/dev.ja" "$PWD/reference" "$bin/moses" \
          train/model/moses.ini --working-dir "$PWD/tune" --mertdir "$bin" --batch-mira \
          --return-best-dev --maximum-iterations 6 --decoder-flags "$search" \
          --predictable-seeds""",
    "test": """
        rm -rf filtered
        perl $scripts/training/filter-model-given-input.pl filtered tune/moses.ini test.ja
        "$bin/moses" -f filtered/moses.ini $search < test.ja |
          perl $scripts/tokenizer/detokenizer.perl -q -l en > test.out""",
}


def moses(data: Path, folder: Path) -> dict[str, Usage]:
    """Run the steps that are not done yet, and return what each used."""
    shutil.copytree(peer("mgiza/mgizapp/build/bin"), folder / "tools", dirs_exist_ok=True)
    merge = folder / "tools" / "merge_alignment.py"
    write_lines(
        merge, [f"#!{sys.executable}", *read_lines(peer(f"mgiza/mgizapp/scripts/{merge.name}"))]
    )
    merge.chmod(0o755)
    variables = {
        "scripts": peer("mosesdecoder/scripts"),
        "bin": peer("mosesdecoder/bin"),
        "kenlm": peer("kenlm/build/bin"),
        "data": data,
        "python": sys.executable,
        "segment": SEGMENT,
        "search": SEARCH,
    }
    start = "".join(f"{name}={shlex.quote(str(value))}\n" for name, value in variables.items())

    def step(name: str) -> Usage:
        shell = "bash", "-e", "-o", "pipefail", "-c", start + STEPS[name]
        return Usage(*kept(folder / f"{name}.json", lambda: in_turn(measure(*shell, cwd=folder))))

    return {name: step(name) for name in STEPS}


def ours(data: Path, work: Path) -> Usage:
    shutil.rmtree(work, ignore_errors=True)
    variables = f"DATA={data}", "SRC=ja", "TGT=en", f"WORK={work}", "THREADS=1"
    return measure(IWSLTMT, "recipe", "baseline", *variables)


def first_lines(data: Path, folder: Path) -> Path:
    """Return a small copy of a corpus. A run on it compiles the kernels."""
    for path in [*data.glob("*.ja"), *data.glob("*.en*")]:
        write_lines(
            folder / path.name, list(read_lines(path))[: 3000 if path.stem == "train" else 50]
        )
    return folder


def run(folder: Path) -> None:
    data = corpus("tatoeba-ja-en")
    steps = moses(data, folder / "moses")
    ours(first_lines(data, folder / "small"), folder / "ours")
    runs = {"Moses": in_turn(*steps.values()), "iwsltmt": ours(data, folder / "ours")}
    outputs, references = (
        [folder / name / "test.out" for name in ("moses", "ours")],
        sorted(data.glob("test.en*")),
    )
    scores = [score(path, references, "en", True, ["BLEU"])["BLEU"].score for path in outputs]
    compare(runs, BLEU=[f"{found:.2f}" for found in scores])
    print_table(
        ["Moses's step", "CPU s"],
        [[name, f"{used.cpu_seconds:.1f}"] for name, used in steps.items()],
    )
