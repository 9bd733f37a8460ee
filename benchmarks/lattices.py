"""Lattice decoding against Moses, on the first 500 non-empty test lattices of Fisher.

Both get probabilities, the same text tables and language model, and initial weights. Loading is
excluded as in `decode`. Moses gives unknown words no arc score, so the mean model score is over the
lattices for which it needs none.
"""

import statistics
from pathlib import Path

from benchmarks.decode import without_loading
from benchmarks.harness import IWSLTMT, compare, corpus, measure, peer
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.moses_ini import INPUT_SCORES, Feature, MosesIni, read_ini, write_ini
from iwsltmt.formats.plf import format_plf, parse_plf
from iwsltmt.formats.text import read_blocks, read_lines

LATTICES = 500


def run(folder: Path) -> None:
    data, moses = corpus("fisher-callhome-es-en"), peer("mosesdecoder/bin/moses")
    variables = f"DATA={data}", "SRC=es", "TGT=en", f"WORK={folder}"
    measure(IWSLTMT, "recipe", "baseline", *variables, "model/moses.ini")
    model, ini = read_ini(folder / "model" / "moses.ini"), folder / "lattice.ini"
    scores = Feature(INPUT_SCORES, "InputFeature0", {"num-features": "1"}, (1.0,))
    write_ini(MosesIni([*model.features, scores], model.sections), ini)

    lines = [line for line in read_lines(data / "test.plf") if "'" in line][:LATTICES]
    vocabulary, plf, one_word = Vocabulary(), folder / "test.plf", folder / "one-word"
    lattices = parse_plf(next(read_blocks(lines)), vocabulary)
    plf.write_bytes(format_plf(lattices, vocabulary))
    one_word.write_text("((('sí',1,1),),)\n")
    longest_jump = (lattices.heads - lattices.tails()).max()

    flags = "-f", ini, "-inputtype", 2, "-output-hypo-score", "-mark-unknown", "-threads", 1
    measure(IWSLTMT, "decode", *flags, "-i", one_word)
    theirs = moses, *flags, "-v", 0, "-max-phrase-length", longest_jump + 1
    commands = {"Moses, stack 200": [*theirs], "decode": [IWSLTMT, "decode", *flags]}
    runs = {name: without_loading(command, plf, one_word)[0] for name, command in commands.items()}
    outputs = [run.stdout.splitlines() for run in runs.values()]
    known = [row for row in zip(*outputs, strict=True) if row[0].strip() and "UNK" not in row[0]]
    means = [
        statistics.fmean(float(line.split()[0]) for line in o) for o in zip(*known, strict=True)
    ]
    compare(runs, mean_score=[f"{mean:.4f}" for mean in means])
    print(f"The mean is over {len(known)} lattices.\n")
