"""The parts of the page that tell how good the outputs are."""

from collections import Counter
from collections.abc import Sequence

from iwsltmt.formats.derivations import Derived
from iwsltmt.metrics.bootstrap import SAMPLES
from iwsltmt.metrics.score import Score
from iwsltmt.report.charts import line_chart
from iwsltmt.report.evaluation import Evaluation
from iwsltmt.report.markup import Html, panel, signed, table, tag

_LOWER_IS_BETTER = ("TER", "WER", "PER")
_SIGNIFICANCE = 0.05
_MOST_UNKNOWN = 60


def tile(figure: str, caption: str, kind: str = "plain") -> Html:
    """Return one of the figures at the top of the page."""
    return tag("div.tile", tag(f"b.{kind}", figure), tag("span", caption))


def score_tiles(evaluation: Evaluation) -> list[Html]:
    first, last = evaluation.scores[0]["BLEU"], evaluation.scores[-1]["BLEU"]
    tiles = [tile(f"{last.score:.2f}", f"BLEU of {evaluation.names[-1]}, ± {last.interval:.2f}")]
    if last.p_value is not None:
        caption = f"against {evaluation.names[0]}, {_p(last.p_value)}"
        tiles.append(tile(signed(last.score - first.score), caption, _verdict("BLEU", last, first)))
    count = len(evaluation.references)
    caption = f"sentences, {count} reference{'s' * (count > 1)}"
    return [*tiles, tile(f"{evaluation.lines:,}", caption)]


def scores_panel(evaluation: Evaluation) -> Html:
    baseline = evaluation.scores[0]
    heads = ["output", *(f"{name} ↓" if name in _LOWER_IS_BETTER else name for name in baseline)]
    rows = (
        [tag("bdi", name), *(_cell(metric, scores[metric], baseline[metric]) for metric in scores)]
        for name, scores in zip(evaluation.names, evaluation.scores, strict=True)
    )
    note = f"± is the 95% confidence interval, from {SAMPLES:,} resamplings. ↓ marks error rates. "
    note += "Case is ignored. " * evaluation.ignores_case
    if len(evaluation.names) > 1:
        note += (
            f"Under each score is its difference from {evaluation.names[0]}, in colour if "
            f"p < {_SIGNIFICANCE} by paired bootstrap."
        )
    signatures = table([], ([name, tag("code", s.signature)] for name, s in baseline.items()), 2)
    details = tag("details", tag("summary", "Signatures"), signatures)
    return panel("Scores", note, table(heads, rows), details, kind="panel.wide.scores")


def length_panel(evaluation: Evaluation) -> Html:
    groups = evaluation.by_length()
    labels = ["–".join(map(str, sorted({g.shortest, g.longest}))) for g in groups]
    series = {name: [g.scores[n] for g in groups] for n, name in enumerate(evaluation.names)}
    rows = [[name, *(f"{score:.1f}" for score in scores)] for name, scores in series.items()]
    figures = table(["words", *labels], [["sentences", *(g.lines for g in groups)], *rows])
    return panel(
        "BLEU by sentence length",
        "Sentences are grouped by their first reference, in groups as even as can be.",
        line_chart(series, labels, "words in the reference"),
        tag("details", tag("summary", "Figures"), figures),
    )


def unknown_tile(derivations: Sequence[Derived]) -> Html:
    unknown = sum(len(one.unknown) for one in derivations)
    tokens = sum(len(one.source) for one in derivations)
    return tile(f"{unknown / max(tokens, 1):.1%}", "of source tokens unknown")


def unknown_panel(derivations: Sequence[Derived]) -> Html:
    counts = Counter(one.source[position] for one in derivations for position in one.unknown)
    lines = sum(bool(one.unknown) for one in derivations)
    note = (
        f"The tables lack {counts.total():,} source tokens, {len(counts):,} of them different, in "
        f"{lines:,} sentences. These are the commonest. Choose one to see its sentences."
    )
    words = (
        tag("button.word", tag("bdi", word), tag("small", count), data_word=word)
        for word, count in counts.most_common(_MOST_UNKNOWN)
    )
    note = note if counts else "The tables have every source token."
    return panel("Unknown words", note, tag("div.words", *words))


def _cell(metric: str, score: Score, baseline: Score) -> Html:
    digits = 3 if metric == "NIST" else 2
    parts = [tag("b", f"{score.score:.{digits}f}"), tag("small", f" ±{score.interval:.{digits}f}")]
    if score.p_value is not None:
        change = signed(score.score - baseline.score, digits), tag("small", f" {_p(score.p_value)}")
        parts.append(tag(f"div.change.{_verdict(metric, score, baseline)}", *change))
    return tag("div", *parts)


def _verdict(metric: str, score: Score, baseline: Score) -> str:
    if score.p_value is None or score.p_value >= _SIGNIFICANCE:
        return "same"
    return "better" if (score.score < baseline.score) == (metric in _LOWER_IS_BETTER) else "worse"


def _p(value: float) -> str:
    return "p<.001" if value < 0.001 else f"p={value:.3f}".replace("=0.", "=.")
