"""How fast `select-data` takes a tenth of Europarl for TED talks, and how that grows with the pool.

Moore-Lewis is also done with KenLM's lmplz and query, on the same tokens. The larger pool is ten
copies of Europarl.
"""

import functools
import itertools
from collections import Counter
from pathlib import Path

from benchmarks.harness import IWSLTMT, Usage, compare, corpus, measure, peer, print_table
from benchmarks.resuming import in_turn, kept
from benchmarks.selection import LANGUAGES, sides
from iwsltmt.formats.text import read_lines, write_lines
from iwsltmt.select.choices import METHODS, ORDERS

SIZE = "10%"
#: One line in so many of the pool makes about as many words as the in-domain text has.
SAMPLE_STEP = 83
#: Ranks by the four files of scores, and prints the best tenth's line numbers.
RANK = """paste {en,fr}.{domain,general} pool.en pool.fr | awk -F '\t' '
  {n = split($5, w, " "); m = split($6, w, " ")}
  n && m {print ($1 - $2) / (n + 1) + ($3 - $4) / (m + 1), NR}' |
LC_ALL=C sort -gr | head -n $((($(wc -l < pool.en) + 9) / 10)) | cut -d ' ' -f 2 > peer.lines
for l in en fr; do awk 'NR == FNR {best[$1]; next} FNR in best' peer.lines pool.$l > peer.$l; done
"""


def prepare(folder: Path) -> None:
    ted, europarl = corpus("ted-en-fr"), corpus("europarl-en-fr")
    stems = {"pool": europarl / "train", "domain": ted / "train", "test": ted / "test"}
    for name, stem in stems.items():
        for lang, raw, tokens in zip(LANGUAGES, sides(stem), sides(folder / name), strict=True):
            if not tokens.exists():
                options = "--lang", lang, "--lowercase", "--no-reversible"
                measure(IWSLTMT, "prepare", *options, "-i", raw, "-o", tokens)


def ours(folder: Path, method: str, pool: str) -> Usage:
    texts = "--pool", *sides(folder / pool), "--in-domain", *sides(folder / "domain")
    options = "--size", SIZE, "-o", folder / "ours", "--threads", 1
    texts += ("--test", folder / "test.en") * (method in ("infrequent", "feature-decay"))
    return measure(IWSLTMT, "select-data", "--method", method, *texts, *options)


def with_kenlm(folder: Path) -> Usage:
    """Drawing the sample and replacing rare words in the training texts are not timed."""
    programs, steps = peer("kenlm/build/bin"), []
    for lang in LANGUAGES:
        domain = list(read_lines(folder / f"domain.{lang}"))
        counts = Counter(word for line in domain for word in line.split())
        sample = list(itertools.islice(read_lines(folder / f"pool.{lang}"), 0, None, SAMPLE_STEP))
        for name, lines in ("domain", domain), ("general", sample):
            known = (
                [word if counts[word] > 1 else "RARE" for word in line.split()] for line in lines
            )
            write_lines(folder / "text", map(" ".join, known))
            model, order = folder / "arpa", ORDERS["moore-lewis"]
            options = "-o", order, "-S", "100M", "-T", folder, "--discount_fallback"
            steps.append(measure(programs / "lmplz", *options, stdin=folder / "text", stdout=model))
            _make_unknown(model, "RARE")
            files = {"stdin": folder / f"pool.{lang}", "stdout": folder / f"{lang}.{name}"}
            steps.append(measure(programs / "query", "-b", "-v", "sentence", model, **files))
            write_lines(files["stdout"], [line.split()[1] for line in read_lines(files["stdout"])])
    return in_turn(*steps, measure("bash", "-c", RANK, cwd=folder))


def _make_unknown(arpa: Path, word: str) -> None:
    """Swap a word with <unk>, which lmplz does not take in its text."""
    parts = arpa.read_text().split("<unk>")
    arpa.write_text(word.join(part.replace(word, "<unk>") for part in parts))


def against_kenlm(folder: Path) -> None:
    ours(folder, "moore-lewis", "domain")
    runs = {
        "lmplz, query and sort": with_kenlm(folder),
        "select-data": ours(folder, "moore-lewis", "pool"),
    }
    chosen = {line.split()[0] for line in read_lines(folder / "ours.scores")}
    shared = chosen.intersection(read_lines(folder / "peer.lines"))
    compare(runs, pairs_shared=["", f"{len(shared) / len(chosen):.0%}"])


def run(folder: Path) -> None:
    prepare(folder)
    against_kenlm(folder)
    for side in sides(folder / "pool"):
        measure("cat", *[side] * 10, stdout=folder / f"tenfold{side.suffix}")
    rows = []
    for method in METHODS:
        for pool in "pool", "tenfold":
            path = folder / f"{method}-{pool}.json"
            used = Usage(*kept(path, functools.partial(ours, folder, method, pool)))
            rows.append([method, pool, f"{used.cpu_seconds:.1f}", f"{used.peak_mb:.0f}"])
    print_table(["method", "pool", "CPU s", "peak MB"], rows)
    for side in sides(folder / "tenfold"):
        side.unlink()
