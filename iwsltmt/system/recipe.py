"""Setting up a recipe's working folder, in which Make then does the work.

Inputs are linked into WORK/inputs, so the rules see only short, plain names whatever the user's
paths are. Each variable and input has a file in WORK/settings that is rewritten when it changes,
so Make redoes just what depends on it.
"""

import contextlib
import fcntl
import json
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from iwsltmt.cluster import step
from iwsltmt.cluster.jobs import cancel_leftovers
from iwsltmt.cluster.shards import python_running
from iwsltmt.cluster.slurm import require_slurm
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike
from iwsltmt.formats.text import read_blocks, require_equal_lengths, write_lines
from iwsltmt.system.variables import (
    LATTICE_INPUTS,
    RECIPES,
    VARIABLES,
    check_variables,
    recipe_names,
)

#: In WORK, what the last run was asked to do.
COMMAND = "settings/command.json"
_COMPRESSED = ("", ".gz", ".bz2", ".xz", ".zst")


def run_recipe(
    recipe: PathLike, variables: Mapping[str, object], make_arguments: Sequence[str] = ()
) -> None:
    """Run a recipe, given by name or as a folder, with variables like DATA, SRC, TGT and WORK."""
    with recipe_command(recipe, variables, make_arguments) as command:
        if status := subprocess.call(command, close_fds=False):
            raise UserError(f"the recipe stopped with status {status}; the cause is named above")


@contextlib.contextmanager
def recipe_command(
    recipe: PathLike, given: Mapping[str, object], make_arguments: Sequence[str]
) -> Iterator[list[str]]:
    """Prepare and lock the working folder, and yield the command that runs Make in it."""
    folder, variables = _find_recipe(recipe), check_variables(given)
    if shutil.which("make") is None:
        raise UserError("recipes need GNU Make; install it, as with `apt install make`")
    inputs, work = _find_inputs(variables), Path(variables["WORK"])
    if variables["CLUSTER"]:
        require_slurm(work / step.LOGS)
    with _locked(work):
        (work / step.LOGS).mkdir(exist_ok=True)
        cancel_leftovers(work / step.LOGS)
        _link_inputs(
            work / "inputs",
            {name: path for group in inputs.values() for name, path in group.items()},
        )
        plain = {
            name: variables[name] for name, variable in VARIABLES.items() if not variable.is_path
        }
        described = {
            stem: [_describe(path) for path in group.values()] for stem, group in inputs.items()
        }
        for name, value in (plain | described).items():
            _write_if_changed(work / "settings" / name, repr(value))
        _write_if_changed(work / COMMAND, _command(folder, variables))
        _write_launcher(work / "settings/bin/iwsltmt", python_running("import iwsltmt.__main__"))
        _write_launcher(work / "settings/bin/step", [sys.executable, "-I", "-S", step.__file__])
        yield [
            "make", "--no-print-directory", "-C", str(work), "-I", str(folder), "-I", str(RECIPES),
            "-f", str(folder / "Makefile"), "IN_WORK=yes",
            *(f"{name}={value}" for name, value in plain.items() if value), *make_arguments,
        ]  # fmt: skip


def _command(folder: Path, variables: Mapping[str, str]) -> str:
    """Return what `COMMAND` holds: the recipe and the variables that were given, as JSON."""
    recipe = folder.name if folder.resolve().parent == RECIPES.resolve() else str(folder)
    given = {name: value for name, value in variables.items() if value}
    return json.dumps({"format": 1, "recipe": recipe, "variables": given})


def _write_launcher(path: Path, command: Sequence[str]) -> None:
    write_lines(path, ["#!/bin/sh", f'exec {shlex.join(command)} "$@"'])
    path.chmod(0o755)


def _find_recipe(recipe: PathLike) -> Path:
    names = recipe_names()
    folder = RECIPES / recipe if recipe in names else Path(recipe).absolute()
    if not (folder / "Makefile").is_file():
        raise UserError(
            f"expected a recipe ({', '.join(names)}) or a folder with one, found {recipe}"
        )
    return folder


def _find_inputs(variables: Mapping[str, str]) -> dict[str, dict[str, Path]]:
    """Return, for each set of inputs, the files by their names in WORK/inputs."""
    data, source, target = Path(variables["DATA"]), variables["SRC"], variables["TGT"]
    if not data.is_dir():
        raise UserError(f"DATA={data} is not a folder")
    inputs = {}
    for stem in ("train", "dev", "test"):
        names = [f"{stem}.{source}", f"{stem}.{target}"]
        further = (re.match(rf"{re.escape(names[1])}\.\d+", path.name) for path in data.iterdir())
        names += sorted({match[0] for match in further if match and stem != "train"})
        names.append(f"{stem}.docid")
        if stem != "train":
            names.append(f"{stem}.plf")
            if variables["INPUT"] in LATTICE_INPUTS and not _find_file(data / names[-1]):
                problem = f"is missing; INPUT={variables['INPUT']} needs dev and test lattices"
                raise FormatError(data / names[-1], None, problem)
        files = inputs[stem] = {name: path for name in names if (path := _find_file(data / name))}
        for name in (name for name in names[:2] if name not in files):
            raise FormatError(
                data / name, None, "is missing; DATA needs train, dev and test in both languages"
            )
        counts = [
            (str(path), sum(b.data.count(b"\n") for b in read_blocks(path)))
            for path in files.values()
        ]
        require_equal_lengths(*counts)
        if not counts[0][1]:
            raise FormatError(counts[0][0], None, "is empty; it needs one sentence a line")
    mono = _find_file(data / f"mono.{target}")
    inputs["mono"] = {f"mono.{target}": mono} if mono else {}
    talks = (data / f"test.{ending}" for ending in ("srt", "vtt"))
    inputs["subtitles"] = {path.name: path for path in talks if path.is_file()}
    inputs["POOL"] = _find_pool(variables["POOL"], (source, target)) if variables["POOL"] else {}
    for name in (name for name, variable in VARIABLES.items() if variable.usage == "FILE"):
        if variables[name] and not Path(variables[name]).is_file():
            raise UserError(f"{name}={variables[name]} is not a file")
        inputs[name] = {name: Path(variables[name])} if variables[name] else {}
    return inputs


def _find_pool(stem: str, languages: Sequence[str]) -> dict[str, Path]:
    files = {}
    for lang in languages:
        if (path := _find_file(Path(f"{stem}.{lang}"))) is None:
            raise FormatError(f"{stem}.{lang}", None, "is missing; POOL needs both languages")
        files[f"pool.{lang}"] = path
    return files


def _find_file(path: Path) -> Path | None:
    return next(
        (found for ending in _COMPRESSED if (found := Path(f"{path}{ending}")).is_file()), None
    )


def _describe(path: Path) -> tuple[str, int, int]:
    return path.name, path.stat().st_size, path.stat().st_mtime_ns


@contextlib.contextmanager
def _locked(work: Path) -> Iterator[None]:
    """Hold a lock that the steps inherit, so that no run starts while a step of another lives."""
    (work / "settings").mkdir(parents=True, exist_ok=True)
    with (work / "settings" / "lock").open("a") as lock:
        os.set_inheritable(lock.fileno(), True)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            logging.getLogger(__name__).info("waiting for another run in %s to end", work)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _link_inputs(folder: Path, files: Mapping[str, Path]) -> None:
    targets = {name: path.resolve() for name, path in files.items()}
    folder.mkdir(exist_ok=True)
    if foreign := [path for path in folder.iterdir() if not path.is_symlink()]:
        raise UserError(
            f"{foreign[0]} is in the way of the recipe's own files; choose another WORK"
        )
    for link in folder.iterdir():
        link.unlink()
    for name, target in targets.items():
        (folder / name).symlink_to(target)


def _write_if_changed(path: Path, line: str) -> None:
    if not path.exists() or path.read_text(encoding="utf-8") != f"{line}\n":
        write_lines(path, [line])
