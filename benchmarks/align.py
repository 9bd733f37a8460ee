"""Word alignment against its peers: 30,000 pairs of bench-fr-en, followed by its gold pairs.

IWSLTMT_PEERS must also hold `eflomal`, a virtual environment with that package, and `mgiza`, built
in mgizapp/build. mgiza is slow, so its usage and links are kept; delete its folder to run it again.
"""

import re
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import IWSLTMT, Absent, Usage, compare, corpus, measure, peer, print_table
from benchmarks.resuming import in_turn, kept
from iwsltmt.align.choices import DEFAULT_MODEL
from iwsltmt.align.error_rate import alignment_error_rate
from iwsltmt.align.symmetrize import symmetrize_files
from iwsltmt.formats.text import read_lines, write_lines

PAIRS = 30_000
#: Settings are chosen on this many gold pairs, and the rest is held out.
DEVELOPMENT = 100
HEURISTICS = ("intersect", "grow-diag", "grow-diag-final-and")
#: What Moses's train-model.perl passes.
MGIZA_OPTIONS = "-m1 5 -m2 0 -m3 3 -m4 3 -model4smoothfactor 0.4 -nsmooth 4 -p0 0.999"


def fast_align(text: Path, folder: Path) -> Usage:
    command = peer("fast_align/build/fast_align"), "-i", text / "pairs", "-d", "-o", "-v"
    return in_turn(
        measure(*command, stdout=folder / "forward"),
        measure(*command, "-r", stdout=folder / "reverse"),
    )


def eflomal(text: Path, folder: Path) -> Usage:
    outputs = "-f", folder / "forward", "-r", folder / "reverse", "--overwrite"
    return measure(peer("eflomal/bin/eflomal-align"), "-i", text / "pairs", *outputs)


def mgiza(text: Path, folder: Path) -> Usage:
    if (path := folder / "usage.json").exists():
        print(f"mgiza's usage and links are those of an earlier run, kept in {folder}.\n")
    return Usage(*kept(path, lambda: _run_mgiza(text, folder)))


def _run_mgiza(text: Path, folder: Path) -> Usage:
    programs, steps = peer("mgiza/mgizapp/build/bin"), []

    def step(program: str, arguments: str) -> None:
        steps.append(measure(programs / program, *arguments.split(), cwd=folder))

    for side in ("fr", "en"):
        write_lines(folder / side, read_lines(text / side))
        step("mkcls", f"-c50 -n2 -p{side} -V{side}.vcb.classes opt")
    step("plain2snt", "fr en")
    for name, given, generated in ("forward", "fr", "en"), ("reverse", "en", "fr"):
        vocabularies, pairs = f"{given}.vcb {generated}.vcb", f"{given}_{generated}.snt"
        step("snt2cooc", f"{name}.cooc {vocabularies} {pairs}")
        files = f"-s {given}.vcb -t {generated}.vcb -c {pairs} -CoocurrenceFile {name}.cooc"
        step("mgiza", f"{files} {MGIZA_OPTIONS} -nodumps 1 -onlyaldumps 1 -ncpus 1 -o {name}")
        lines = list(read_lines(next(folder.glob(f"{name}.A3.final.part*"))))[2::3]
        write_lines(folder / name, [_giza_links(line, name == "reverse") for line in lines])
    return in_turn(*steps)


#: Each peer leaves the files `forward` and `reverse`. Beside it are the models that it judges.
CONTESTS: dict[Callable[[Path, Path], Usage], tuple[str, ...]] = {
    fast_align: ("diagonal",),
    eflomal: (DEFAULT_MODEL, "hmm", "phrase-hmm"),
    mgiza: ("ibm4",),
}


def write_text(folder: Path) -> None:
    data = corpus("bench-fr-en")
    source, target = (
        [*list(read_lines(data / f"train.{side}"))[:PAIRS], *read_lines(data / f"gold.{side}")]
        for side in ("fr", "en")
    )
    lines = [f"{f} ||| {e}" for f, e in zip(source, target, strict=True)]
    parts = {"fr": source, "en": target, "pairs": lines, "few": lines[:100], "gold": lines[PAIRS:]}
    for name, part in parts.items():
        write_lines(folder / name, part)


def run(folder: Path) -> None:
    write_text(folder)
    gold, links = list(read_lines(corpus("bench-fr-en") / "gold.links")), folder / "links"

    def error_rates() -> str:
        found = list(read_lines(links))[-len(gold) :]
        rates = (alignment_error_rate(gold[n:], found[n:]).error_rate for n in (0, DEVELOPMENT))
        return "{:.1f} ({:.1f})".format(*(100 * rate for rate in rates))

    def align(text: str, *options: object) -> Usage:
        return measure(IWSLTMT, "align", "-i", folder / text, "-o", links, *options)

    quality = []
    for run_peer, models in CONTESTS.items():
        name, own = run_peer.__name__, folder / run_peer.__name__
        own.mkdir(exist_ok=True)
        try:
            runs = {f"{name}, both directions": run_peer(folder, own)}
        except Absent as absent:
            print(f"Not run: {absent}.\n")
            continue
        quality.append([name])
        for heuristic in HEURISTICS:
            symmetrize_files(own / "forward", own / "reverse", links, heuristic)
            quality[-1].append(error_rates())
        quality[-1].append("")

        for model in models:
            options = "--model", model, "--symmetrize", HEURISTICS[-1]
            align("few", *options, "--save", folder / "model")
            outputs = set()
            for threads in (1, 2):
                usage = align("pairs", *options, "--threads", threads)
                runs[f"{model}, --threads {threads}"] = usage
                outputs.add(links.read_bytes())
            if len(outputs) > 1:
                raise RuntimeError(f"the links of {model} depend on the number of threads")
            align("pairs", *options, "--save", folder / "model")
            quality.append([model])
            for symmetrization in (*HEURISTICS, "posterior"):
                align("gold", "--load", folder / "model", "--symmetrize", symmetrization)
                quality[-1].append(error_rates())
        compare(runs)
    print_table(["AER % (held-out pairs)", *HEURISTICS, "posterior"], quality)


def _giza_links(line: str, swap: bool) -> str:
    """Convert `NULL ({ 3 }) la ({ 1 }) ...`, which lists what each given word generates."""
    groups = re.findall(r"\(\{([\d ]*)\}\)", line)[1:]
    links = [(i, int(j) - 1) for i, group in enumerate(groups) for j in group.split()]
    return " ".join(f"{j}-{i}" if swap else f"{i}-{j}" for i, j in links)
