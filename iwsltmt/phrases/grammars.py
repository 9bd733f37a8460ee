"""The three kinds of model that `extract-phrases` makes: their rows, their files and their ini."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from iwsltmt.core.arrays import Bytes, Doubles, Offsets
from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike, atomic_output
from iwsltmt.core.radix import Rows
from iwsltmt.formats import inversion, table_writer
from iwsltmt.formats.moses_ini import (
    EDGE_WORDS,
    INVERSION_GRAMMAR,
    PHRASE_TABLE,
    REORDERING_TABLE,
    SOURCE_PARSE,
    Feature,
    MosesIni,
    initial_ini,
)
from iwsltmt.formats.rules import CHART, DEFAULT_SPAN, GLUE_GRAMMAR, REORDERING_SIZE
from iwsltmt.formats.table_writer import Entries
from iwsltmt.formats.text import TextSource
from iwsltmt.phrases.bitext import Batch, Bitext
from iwsltmt.phrases.edge_words import train_edge_weights
from iwsltmt.phrases.inversion import estimate_grammar
from iwsltmt.phrases.layout import MAX_PHRASE_LENGTH, Layout
from iwsltmt.phrases.lexicon import Lexicon
from iwsltmt.phrases.occurrences import find_occurrences
from iwsltmt.phrases.pairs import count_pairs
from iwsltmt.phrases.pruning import Pruning
from iwsltmt.phrases.rule_counts import count_rules, score_rules
from iwsltmt.phrases.rules import RuleShape, find_rules
from iwsltmt.phrases.scoring import score_pairs
from iwsltmt.phrases.smoothing import Smoothing
from iwsltmt.phrases.unexplained import add_unexplained

_GLUE, _INVERSIONS, _EDGE_WORDS = "glue-grammar", "inversion-grammar", "edge-words"


@dataclass(frozen=True)
class GrammarSettings:
    """Which model to make. None stands for its default. Each is a flag of `extract-phrases`."""

    hierarchical: bool = False
    itg: bool = False
    max_length: int | None = None
    max_entries: int | None = None
    max_symbols: int | None = None
    min_gap: int | None = None
    pop_limit: int | None = None
    ntt_features: bool = False
    edge_words: bool | None = None
    parses: TextSource | None = None
    parser: PathLike | None = None

    def __post_init__(self) -> None:
        if self.hierarchical and self.itg:
            raise UserError("choose --hierarchical or --itg, not both")
        for names, allowed, needed in [
            (("max_symbols", "min_gap", "pop_limit"), self.hierarchical, "--hierarchical"),
            (("max_entries",), not self.hierarchical, "a table of phrases, not of rules"),
            (("edge_words", "parses"), self.itg, "--itg"),
            (("parser",), self.parses is not None, "--parses, from `iwsltmt tag apply`"),
        ]:
            for name in (name for name in names if getattr(self, name) is not None):
                if not allowed:
                    raise UserError(f"--{name.replace('_', '-')} needs {needed}")
        for what, words in [
            ("longest phrase", self.max_length),
            ("longest source of a rule", self.max_symbols),
            ("smallest gap", self.min_gap),
        ]:
            if words is not None and not 1 <= words <= MAX_PHRASE_LENGTH:
                raise UserError(f"the {what} must have 1 to {MAX_PHRASE_LENGTH} words")
        if self.max_entries is not None and self.max_entries < 1:
            raise UserError("--max-entries must be at least 1")
        if self.pop_limit is not None and not 1 <= self.pop_limit <= 10**9:
            raise UserError("the pop limit must be from 1 to a thousand million")
        if self.parser is not None and not Path(self.parser).is_file():
            raise UserError(f"there is no parser {self.parser}; make one with `iwsltmt tag train`")


class Phrases:
    """A phrase table with lexicalised reordering."""

    tables: Sequence[str] = "phrase-table.gz", "reordering-table.gz"

    def __init__(self, bitext: Bitext, settings: GrammarSettings) -> None:
        self.bitext, self.settings = bitext, settings
        self.words = bitext.source_words, bitext.target_words
        self.layout = Layout.of(*self.lengths(), self.words[0].gap, self.words[1].gap)
        self.pruning = Pruning(self.layout, settings.max_entries)

    def lengths(self) -> tuple[int, int]:
        """Return the most symbols on the source and on the target side of an entry."""
        return (self.settings.max_length or 7,) * 2

    def find(self, batch: Batch) -> Iterator[Rows]:
        return find_occurrences(batch, self.layout)

    def count(self, occurrences: Rows, counts_of_counts: Offsets) -> Rows:
        pairs = count_pairs(occurrences, self.layout, counts_of_counts)
        self.pruning.count(pairs)
        return pairs

    def score(self, rows: Rows, lexicon: Lexicon, smoothing: Smoothing) -> tuple[Entries, Doubles]:
        return score_pairs(rows, self.layout, lexicon, smoothing)

    def format(self, rows: Rows, lexicon: Lexicon, smoothing: Smoothing) -> list[Bytes]:
        """Return each table's lines for some rows, which hold all those of each source."""
        layout = self.layout
        entries, reordering = self.score(rows, lexicon, smoothing)
        if (kept := self.pruning.kept(rows)) is not None:
            entries = Entries(entries.scores[kept], entries.links.take(kept), entries.counts[kept])
            rows, reordering = rows[kept], reordering[kept]
        if self.settings.ntt_features:
            entries = add_unexplained(entries, rows, layout, lexicon, *self.words)
        spelt = table_writer.spell_pairs(rows[:, : layout.words], layout.source_length, *self.words)
        lines = [table_writer.format_phrase_table(spelt, entries)]
        if len(self.tables) > 1:
            lines.append(table_writer.format_reordering_table(spelt, reordering))
        return lines

    def write_others(self, folder: Path) -> None:
        """Write the files that are not tables."""

    def ini(self, folder: Path, lm: PathLike) -> MosesIni:
        ini = initial_ini(folder / self.tables[0], folder / self.tables[-1], lm)
        if not self.settings.ntt_features:
            return ini
        features = [
            dataclasses.replace(
                old, options={**old.options, "num-features": "6"}, weights=(*old.weights, 0.1, 0.1)
            )
            if old.kind == PHRASE_TABLE
            else old
            for old in ini.features
        ]
        return dataclasses.replace(ini, features=features)


class _Chart(Phrases):
    """What the models of the chart decoder share."""

    def chart_ini(
        self, folder: Path, lm: PathLike, added: list[Feature], sections: dict[str, list[str]]
    ) -> MosesIni:
        ini = Phrases.ini(self, folder, lm)
        features = [old for old in ini.features if old.kind not in (REORDERING_TABLE, "Distortion")]
        if self.settings.ntt_features:
            added = [*added, _feature(REORDERING_SIZE, 0.01, 0.01)]
        common = {"input-factors": ["0"], "search-algorithm": [CHART]}
        return MosesIni([*features, *added], common | sections)


class Rules(_Chart):
    """Hierarchical rules, and the glue grammar."""

    tables = ("rule-table.gz",)

    def lengths(self) -> tuple[int, int]:
        span = self.settings.max_length or 10
        return min(self.settings.max_symbols or 5, span), span

    def find(self, batch: Batch) -> Iterator[Rows]:
        shape = RuleShape(self.settings.min_gap or 2, *(side.non_terminal for side in self.words))
        return find_rules(batch, self.layout, shape)

    def count(self, occurrences: Rows, counts_of_counts: Offsets) -> Rows:
        return count_rules(occurrences, self.layout, counts_of_counts)

    def score(self, rows: Rows, lexicon: Lexicon, smoothing: Smoothing) -> tuple[Entries, Doubles]:
        entries = score_rules(rows, self.layout, lexicon, smoothing)
        return entries, entries.scores[:, :0]

    def write_others(self, folder: Path) -> None:
        with atomic_output(folder / _GLUE) as file:
            file.write(GLUE_GRAMMAR)

    def ini(self, folder: Path, lm: PathLike) -> MosesIni:
        options = {"num-features": "1", "input-factor": "0", "output-factor": "0"}
        glue = Feature(PHRASE_TABLE, "TranslationModel1", options, (1,), folder / _GLUE)
        sections = {
            "mapping": ["0 T 0", "1 T 1"],
            "cube-pruning-pop-limit": [str(self.settings.pop_limit or 1000)],
            "non-terminals": ["X"],
            "inputtype": ["3"],
            "max-chart-span": [str(DEFAULT_SPAN), "1000"],
        }
        return self.chart_ini(folder, lm, [glue], sections)


class Inversions(_Chart):
    """A phrase table, and the models that join its phrases straight or inverted."""

    tables = ("phrase-table.gz",)

    def write_others(self, folder: Path) -> None:
        grammar = estimate_grammar(self.bitext, DEFAULT_SPAN, self.settings.parses)
        inversion.write_grammar(grammar, folder / _INVERSIONS)
        if self.settings.edge_words is not False:
            weights = train_edge_weights(self.bitext, DEFAULT_SPAN)
            inversion.save_edge_weights(weights, folder / _EDGE_WORDS)

    def ini(self, folder: Path, lm: PathLike) -> MosesIni:
        settings = self.settings
        added = [_feature(INVERSION_GRAMMAR, 0.3, path=folder / _INVERSIONS)]
        if settings.edge_words is not False:
            added.append(_feature(EDGE_WORDS, 0.5, path=folder / _EDGE_WORDS))
        if settings.parses is not None:
            parser = None if settings.parser is None else Path(settings.parser).absolute()
            added.append(_feature(SOURCE_PARSE, 0.1, path=parser))
        sections = {"mapping": ["0 T 0"], "max-chart-span": [str(DEFAULT_SPAN)]}
        return self.chart_ini(folder, lm, added, sections)


def _feature(kind: str, *weights: float, path: Path | None = None) -> Feature:
    options = {"num-features": str(len(weights))} if len(weights) > 1 else {}
    return Feature(kind, f"{kind}0", options, weights, path)
