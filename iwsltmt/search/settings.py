"""The decoder's settings, under Moses's names. Each is an ini section, a flag and a keyword."""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from iwsltmt.core.errors import UserError
from iwsltmt.formats.rules import CHART, DEFAULT_SPAN, MAX_CHART_WORDS

DEFAULT_BEAM = 70
DEFAULT_POPS = 400
MAX_BEAM = 100_000
MAX_NBEST = 100_000
XML_MODES = ("pass-through", "ignore", "inclusive", "exclusive", "constraint")
#: The values of `inputtype`. Moses's chart models ask for trees, and are given text.
TEXT, CONFUSION, LATTICE, TREE = "0123"

Values = Sequence[str]

_WAYS_ROUND = {
    "early-distortion-cost": "the search has its own estimate of distortion; remove it and retune",
    "minimum-bayes-risk": "write an n-best list and choose from it",
    "mbr": "write an n-best list and choose from it",
    "ttable-limit": "put table-limit=N on the table's [feature] line",
    "weight-file": "sparse features are not supported; put dense weights under [weight]",
}


class NBestRequest(NamedTuple):
    path: str
    size: int
    distinct: bool


def _one(values: Values) -> str:
    if len(values) != 1:
        raise ValueError("one value")
    return values[0]


def _switch(values: Values) -> bool:
    word = _one(values or ["true"]).lower()
    if word not in ("1", "true", "yes", "0", "false", "no"):
        raise ValueError("no value, true or false")
    return word in ("1", "true", "yes")


def _whole(low: int, high: int = 10**9) -> Callable[[Values], int]:
    def parse(values: Values) -> int:
        if not (_one(values).removeprefix("-").isdecimal() and low <= int(values[0]) <= high):
            raise ValueError(f"a whole number from {low} to {high}")
        return int(values[0])

    return parse


def _choice(*choices: str, why: str = "") -> Callable[[Values], str]:
    def parse(values: Values) -> str:
        if not values or not set(values) <= set(choices):
            raise ValueError(" or ".join(choices) + (f" ({why})" if why else ""))
        return values[0]

    return parse


def _input_type(values: Values) -> str:
    kind = _choice(TEXT, CONFUSION, LATTICE, TREE, why="text, confusion networks or lattices")(
        values
    )
    return TEXT if kind == TREE else kind


def _spans(values: Values) -> tuple[int, ...]:
    return tuple(_whole(0)([value]) or MAX_CHART_WORDS for value in values or [""])


def _threads(values: Values) -> int | None:
    return None if list(values) == ["all"] else _whole(1)(values)


def _nbest(values: Values) -> NBestRequest:
    if len(values) < 2 or list(values[2:]) not in ([], ["distinct"]):
        raise ValueError("FILE N, or FILE N distinct")
    return NBestRequest(values[0], _whole(1, MAX_NBEST)(values[1:2]), len(values) == 3)


def _setting(
    default: Any, parse: Callable[[Values], Any], usage: str, summary: str, *aliases: str
) -> Any:
    details = {"parse": parse, "usage": usage, "summary": summary, "aliases": aliases}
    return dataclasses.field(default=default, metadata=details)


def _flag(summary: str, *aliases: str) -> Any:
    return _setting(False, _switch, "", summary, *aliases)


def _accepted(parse: Callable[[Values], Any], *aliases: str) -> Any:
    """A setting of Moses's that is checked but changes nothing, and so is not in the help."""
    return _setting(None, parse, "", "", *aliases)


_NO_FACTORS = _choice("0", why="factors are not supported; train on surface words")


@dataclass(frozen=True)
class Settings:
    """Every setting. The flag `-drop-unknown` is the field `drop_unknown`."""

    # fmt: off
    config: str | None = _setting(None, _one, "INI", "The model's moses.ini.", "f")
    input_file: str = _setting("-", _one, "FILE", "Tokenized text [default: standard input].", "i")
    output_file: str = _setting("-", _one, "FILE", "Translations [default: standard output].", "o")
    inputtype: str = _setting(
        TEXT, _input_type, "0|1|2",
        "The input is text (0), confusion networks (1) or PLF lattices (2).")
    input_scores: str = _setting(
        "auto", _choice("auto", "probabilities", "logs"), "KIND",
        "Arcs have probabilities or logs [default: auto, told from each lattice].")
    threads: int | None = _setting(None, _threads, "N", "Threads [default: all cores].", "th")
    distortion_limit: int = _setting(-1, _whole(-1), "N", "Longest jump; -1 for no limit.", "dl")
    beam_size: int | None = _setting(
        None, _whole(1, MAX_BEAM), "N",
        f"Hypotheses per stack [default: {DEFAULT_BEAM}], or per chart cell [{DEFAULT_POPS}].")
    stack: int | None = _setting(
        None, _whole(0), "N", "Search at least as well as Moses with this stack size.", "s")
    search_algorithm: str | None = _setting(
        None, _choice("0", "1", CHART, why="stack search, cube pruning or a chart"), "0|1|3",
        "Search as well as Moses's stack search (0) or cube pruning (1), or in a chart (3).")
    cube_pruning_pop_limit: int | None = _setting(
        None, _whole(1), "N", "Search at least as well as Moses with this pop limit.", "cbp")
    max_phrase_length: int = _setting(20, _whole(1), "N", "Longest source phrase [default: 20].")
    max_chart_span: Sequence[int] = _setting(
        (), _spans, "N...", f"Most words under a rule, for each table [default: {DEFAULT_SPAN}].")
    input_parses: str | None = _setting(
        None, _one, "FILE", "The input's parses for an ITG, in CoNLL-U or brackets.")
    xml_input: str = _setting(
        "pass-through", _choice(*XML_MODES), "MODE", f"One of {', '.join(XML_MODES)}.", "xi")
    monotone_at_punctuation: bool = _flag("Do not reorder across punctuation.", "mp")
    drop_unknown: bool = _flag("Leave out unknown words, unless they hold a digit.", "du")
    mark_unknown: bool = _flag("Put UNK before each unknown word.", "mu")
    n_best_list: NBestRequest | None = _setting(
        None, _nbest, "FILE N [distinct]", "Also write the N best, with their features.")
    output_hypo_score: bool = _flag("Start each line with its score.")
    report_segmentation: bool = _flag("Put each phrase's source span after it.", "t")
    print_alignment_info: bool = _flag("End each line with its word links.")
    alignment_output_file: str | None = _setting(None, _one, "FILE", "Also write word links.")
    include_segmentation_in_n_best: bool = _flag("Add phrase spans to the n-best list.")
    print_alignment_info_in_n_best: bool = _flag("Add word links to the n-best list.")
    tree_output_file: str | None = _setting(None, _one, "FILE", "Also write a chart's derivations.")
    picture_folder: str | None = _setting(None, _one, "DIR", "Draw them as 1.svg, 2.svg and so on.")
    n_best_trees: bool = _flag("Add them to the n-best list.")
    recover_input_path: bool = _flag("Show the path taken through a lattice, in n-best lists too.")
    weight_overwrite: str = _setting(
        "", " ".join, "TEXT", "Other weights: 'LM0= 0.4 Distortion0= 0.2'.")
    feature_overwrite: Values = _setting(
        (), tuple, "TEXT...", "Other options: 'TranslationModel0 table-limit=50'.")
    show_weights: bool = _flag("Print the weights and stop.")
    verbose: int = _setting(0, _whole(0), "N", "1 or more reports loading and decoding time.", "v")
    input_factors: None = _accepted(_NO_FACTORS)
    output_factors: None = _accepted(_NO_FACTORS)
    decoding_graph_backoff: None = _accepted(_choice("0", why="tables are always pooled"))
    beam_threshold: None = _accepted(_one, "b")
    non_terminals: None = _accepted(_choice("X", why="labels other than X are not supported"))
    rule_limit: None = _accepted(_whole(0))
    n_best_factor: None = _accepted(_whole(0))
    # fmt: on

    @property
    def beam(self) -> int:
        """The beam size: as given, else one that searches as well as Moses's settings would."""
        if self.beam_size:
            return self.beam_size
        pops, stack = self.cube_pruning_pop_limit, self.stack
        algorithm = self.search_algorithm or ("0" if stack is not None else "1" if pops else None)
        if algorithm == "0":
            return MAX_BEAM if stack == 0 else min(10 + (stack or 200), MAX_BEAM)
        return min(10 + (pops or 1000) // 10, MAX_BEAM) if algorithm == "1" else DEFAULT_BEAM

    @property
    def pops(self) -> int:
        """The same for a chart: the candidates that a promising cell tries."""
        moses = self.cube_pruning_pop_limit
        return self.beam_size or (min(3 * moses // 2, MAX_BEAM) if moses else DEFAULT_POPS)

    def span_limits(self, tables: int) -> list[int]:
        """Return the most words that a rule of each table may cover."""
        return [*self.max_chart_span, *[DEFAULT_SPAN] * tables][:tables]


FIELDS = {field.name.replace("_", "-"): field for field in dataclasses.fields(Settings)}
_ALIASES = {alias: name for name, field in FIELDS.items() for alias in field.metadata["aliases"]}


def parse_settings(
    given: Mapping[str, Values], where: str, base: Settings | None = None
) -> Settings:
    """Return `base` with the given settings. `where` spells a name for messages, as in `-{}`."""
    changes = {}
    for spelling, values in given.items():
        name = _ALIASES.get(spelling, spelling)
        if name not in FIELDS:
            way_round = _WAYS_ROUND.get(name, "remove it; `decode --help` lists what is")
            raise UserError(f"{where.replace('{}', spelling)} is not supported; {way_round}")
        try:
            changes[FIELDS[name].name] = FIELDS[name].metadata["parse"](values)
        except ValueError as error:
            problem = f"expected {error}, found {' '.join(values) or 'nothing'}"
            raise UserError(f"{where.replace('{}', spelling)}: {problem}") from None
    return dataclasses.replace(base or Settings(), **changes)


def spell_value(value: object) -> list[str]:
    """Return a Python value as the words that would follow its flag."""
    return [str(part) for part in value] if isinstance(value, list | tuple) else [str(value)]


def split_flags(arguments: Sequence[str]) -> dict[str, list[str]]:
    """Group a command line as Moses does: a flag takes all the values up to the next."""
    flags: dict[str, list[str]] = {}
    values = None
    for argument in arguments:
        if flag := re.fullmatch(r"--?([A-Za-z][\w-]*)(?:=(.*))?", argument):
            values = flags[flag[1]] = [] if flag[2] is None else [flag[2]]
        elif values is None:
            raise UserError(f"expected a flag such as -f, found {argument!r}")
        else:
            values.append(argument)
    return flags
