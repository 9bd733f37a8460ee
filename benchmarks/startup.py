"""What a command costs before its work begins, and whether `warm-up` leaves anything to compile."""

import compileall
import os
import shutil
import sys
from pathlib import Path

from benchmarks.harness import IWSLTMT, ROOT, corpus, measure, print_table
from iwsltmt.cli.main import COMMANDS, TOOLS
from iwsltmt.system.recipe import recipe_names

_REPEATS = 3
_SAMPLE = ROOT / "data" / "sample"
_VARIABLES = {
    "best": ["EFFORT=quick"],
    "ntt2008": ["FOLDS=2"],
    "upv2010-talk": [f"POOL={_SAMPLE / 'train'}"],
}


def run(folder: Path) -> None:
    fixed_costs(folder)
    cache = folder / "cache"
    shutil.rmtree(cache, ignore_errors=True)
    os.environ["IWSLTMT_CACHE"], usual = str(cache), os.environ.get("IWSLTMT_CACHE", "")
    try:
        seconds, files = measure(IWSLTMT, "warm-up").cpu_seconds, _kernels(cache)
        size = sum(path.stat().st_size for path in files) / 1e6
        print(f"warm-up: {seconds:.0f} CPU s, {len(files)} kernels, {size:.0f} MB\n", flush=True)
        rows = (_compiled_by(name, folder, cache) for name in recipe_names())
        print_table(["recipe", "kernels compiled after warm-up"], rows)
    finally:
        os.environ["IWSLTMT_CACHE"] = usual


def fixed_costs(folder: Path) -> None:
    """Take the least of several rounds, in each of which every command runs once."""
    compileall.compile_dir(ROOT / "iwsltmt", quiet=1)
    (folder / "line").write_text("merci\n")
    commands = {
        "python -c 'import numba'": [sys.executable, "-c", "import numba"],
        "decode, one word": [IWSLTMT, "decode", "-f", corpus("moses-small") / "moses.ini"],
        "prepare, one word": [IWSLTMT, "prepare", "--lang", "fr"],
        "iwsltmt completion bash": [IWSLTMT, "completion", "bash"],
        "iwsltmt --help": [IWSLTMT, "--help"],
        **{f"{name} --help": [IWSLTMT.with_name(name), "--help"] for name in TOOLS},
        **{f"iwsltmt {name} -h": [IWSLTMT, name, "-h"] for name in COMMANDS if name not in TOOLS},
    }
    seconds: dict[str, float] = {}
    for _ in range(_REPEATS):
        for name, command in commands.items():
            used = measure(*command, stdin=folder / "line").cpu_seconds
            seconds[name] = min(seconds.get(name, used), used)
    unit, names = next(iter(seconds.values())), list(seconds)
    shown = [*names[:5], max(names[5:], key=seconds.__getitem__)]
    rows = ([name, f"{seconds[name]:.2f}", f"{seconds[name] / unit:.2f}"] for name in shown)
    print_table(["the last is the slowest other help", "CPU s", "ratio"], rows)


def _kernels(cache: Path) -> set[Path]:
    return {path for path in cache.rglob("*") if path.is_file()}


def _compiled_by(recipe: str, folder: Path, cache: Path) -> list[str]:
    before, data, work = _kernels(cache), _sample(folder / "data"), folder / "work"
    shutil.rmtree(work, ignore_errors=True)
    own = _VARIABLES.get(recipe, ())
    variables = f"DATA={data}", "SRC=it", "TGT=en", f"WORK={work}", "THREADS=1", *own
    measure(IWSLTMT, "recipe", recipe, *variables)
    new = sorted(f"{path.parent.name}.{path.name}" for path in _kernels(cache) - before)
    return [recipe, " ".join(new) or "none"]


def _sample(folder: Path) -> Path:
    """Write a part of the sample, cut into dialogues. Size has no bearing on what is compiled."""
    folder.mkdir(exist_ok=True)
    for stem, count in ("train", 900), ("dev", 40), ("test", 40):
        for lang in "it", "en":
            lines = (_SAMPLE / f"{stem}.{lang}").read_bytes().splitlines(keepends=True)
            (folder / f"{stem}.{lang}").write_bytes(b"".join(lines[:count]))
        (folder / f"{stem}.docid").write_text("".join(f"{n // 10}\n" for n in range(count)))
    return folder
