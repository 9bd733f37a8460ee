"""Making a system folder with a second pass from one without."""

import os
from collections.abc import Sequence
from pathlib import Path

from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike, all_or_nothing, copy_file
from iwsltmt.rerank.choices import NBEST, require_range
from iwsltmt.rerank.consensus import Consensus
from iwsltmt.rerank.saving import load_reranker, save_reranker
from iwsltmt.search.compile import compile_model
from iwsltmt.search.decoder import configure
from iwsltmt.search.settings import MAX_NBEST
from iwsltmt.system.folder import SECOND_PASS, Stage, read_stages, write_stages
from iwsltmt.system.second_pass import load_without_context

#: A decoder's ini, and the rerankers of its lists.
_System = tuple[PathLike, Sequence[PathLike]]


def add_second_pass(
    system: PathLike,
    output: PathLike,
    rerankers: Sequence[PathLike] = (),
    configs: Sequence[PathLike] = (),
    consensus: PathLike | None = None,
    nbest: int = NBEST,
    copy: bool = True,
    reranked_configs: Sequence[tuple[PathLike, PathLike]] = (),
) -> None:
    """Write a system that goes on from the `nbest` lists of another.

    The `rerankers` apply in turn. Further models, as `configs` over the same tokens, may then join
    it in a `consensus`, and after them `reranked_configs`, each with a reranker of its own. Unless
    they are copied, files are named where they are.
    """
    stages, folder = read_stages(system), Path(output).resolve()
    if folder == Path(system).resolve() or any(stage.name in SECOND_PASS for stage in stages):
        raise UserError(f"expected a first pass in {system}, and another folder for the output")
    require_range("--nbest", nbest, 1, MAX_NBEST)
    after = [stage.name for stage in stages].index("decode") + 1
    systems: list[_System] = [
        (stages[after - 1].settings["config"], rerankers),
        *((config, ()) for config in configs),
        *((config, [model]) for config, model in reranked_configs),
    ]
    _check(systems, consensus)
    added = []
    for config, models in systems:
        added.append(Stage("also-decode", {"config": Path(config)}))
        added += [Stage("rerank", {"model": Path(model), "nbest": nbest}) for model in models]
    added += [] if consensus is None else [Stage("consensus", {"model": Path(consensus)})]
    stages[after:after] = added[1:]
    copies: dict[Path, Path] = {}  # Rerankers share the files that they have in common.
    with all_or_nothing():
        for number, (name, settings) in enumerate(stages, start=1):
            for key, path in settings.items():
                if isinstance(path, Path):
                    place = _copy(name, path, folder / f"{number}-{key}", copies) if copy else path
                    settings[key] = os.path.relpath(place.parent.resolve() / place.name, folder)
        write_stages(folder, [{name: settings} for name, settings in stages])


def _check(systems: Sequence[_System], consensus: PathLike | None) -> None:
    if consensus is None and (len(systems) > 1 or not systems[0][1]):
        raise UserError("give --rerank, or --consensus, which any further --config needs")
    for config, rerankers in systems:
        layout = configure(config, {})[0].layout
        for path in rerankers:
            load_without_context(path).columns(layout, config)
    weights = () if consensus is None else Consensus.load(consensus).weights
    if len(weights) not in (0, len(systems)):
        problem = f"has weights for {len(weights)} systems, not {len(systems)}; tune it again"
        raise FormatError(consensus, None, problem)


def _copy(stage: str, path: Path, place: Path, copies: dict[Path, Path]) -> Path:
    if stage in ("decode", "also-decode"):
        return compile_model(path, place)
    if stage == "rerank":
        save_reranker(*load_reranker(path), place, copies)
    else:
        copy_file(path, place)
    return place
