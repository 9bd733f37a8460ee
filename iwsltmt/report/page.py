"""Writing the report: one page that needs no other file and no network."""

import base64
import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike, atomic_output, is_stream
from iwsltmt.formats.derivations import Derived, read_derivations
from iwsltmt.formats.text import TextSource, name_of, read_lines
from iwsltmt.report import results, training
from iwsltmt.report.evaluation import Evaluation
from iwsltmt.report.markup import Html, join, tag
from iwsltmt.report.provenance import provenance_panel
from iwsltmt.report.sentences import sentences_panel

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Run:
    """What is known of how the outputs were made. Files are given by the names to show."""

    title: str = "Translation report"
    command: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    inputs: Mapping[str, TextSource] = field(default_factory=dict)
    tunings: Mapping[str, PathLike] = field(default_factory=dict)
    models: Mapping[str, PathLike] = field(default_factory=dict)
    stages: Sequence[training.Stage] = ()
    choices: PathLike | None = None


def write_report(
    hypotheses: Mapping[str, TextSource] | Sequence[TextSource],
    references: Sequence[TextSource],
    output: PathLike,
    *,
    source: TextSource | None = None,
    derivations: TextSource | None = None,
    tunings: Sequence[PathLike] = (),
    lang: str | None = None,
    lowercase: bool = False,
    condition: str | None = None,
    threads: int | None = 1,
    run: Run | None = None,
) -> None:
    """Write a page about finished outputs, which may be given by name. They are scored as `score`.

    The first is the baseline, and any `derivations` from `Translator.translate_file` are those of
    the last. `tunings` are inis from `tune_weights`, whose curves and weights are shown.
    """
    if any(isinstance(texts, str | os.PathLike) for texts in (hypotheses, references, tunings)):
        raise UserError("expected lists of outputs, of references and of tunings, found one path")
    named = hypotheses if isinstance(hypotheses, Mapping) else _by_name(hypotheses, "output")
    given = [*named.values(), *references, source, derivations, *tunings]
    if given.count("-") > 1:
        raise UserError("only one text can come from standard input; give files for the others")
    require_distinct(given, output)
    outputs = {name: _lasting(text) for name, text in named.items()}
    references = list(map(_lasting, references))
    source = None if source is None else _lasting(source)
    evaluation = Evaluation(outputs, references, source, lang, lowercase, condition, threads)
    derived = [] if derivations is None else read_derivations(derivations, evaluation.lines)
    if run is None:
        inputs = {} if source is None else {"source": source}
        inputs |= {f"reference {number}": text for number, text in enumerate(references, start=1)}
        inis = {os.fspath(ini): ini for ini in tunings}
        settings = {"BLEU": evaluation.scores[0]["BLEU"].signature}
        run = Run(settings=settings, inputs=inputs | outputs, tunings=inis, models=inis)
    page = _page(run.title, _tiles(evaluation, derived, run), _panels(evaluation, derived, run))
    with atomic_output(output) as file:
        file.write(page.encode(errors="replace"))


def _by_name(texts: Sequence[TextSource], kind: str) -> dict[str, TextSource]:
    """Call files by their names, or if those are alike by their paths, or else by number."""
    paths = list(map(name_of, texts))
    numbered = [f"{kind} {number}" for number in range(1, len(texts) + 1)]
    choices = [Path(path).name for path in paths], paths, numbered
    names = next(names for names in choices if len(set(names) - {"<text>"}) == len(texts))
    return dict(zip(names, texts, strict=True))


def _lasting(text: TextSource) -> TextSource:
    """Return a text that can be read again."""
    is_file = isinstance(text, str | os.PathLike) and not is_stream(text)
    return text if is_file else list(read_lines(text))


def _tiles(evaluation: Evaluation, derived: Sequence[Derived], run: Run) -> list[Html | None]:
    return [
        *results.score_tiles(evaluation),
        results.unknown_tile(derived) if derived else None,
        training.time_tile(run.stages) if run.stages else None,
    ]


def _panels(evaluation: Evaluation, derived: Sequence[Derived], run: Run) -> dict[str, list]:
    """Return the panels under each link at the top of the page."""
    steps = [line for stage in run.stages for line in (f"# {stage.target}", *stage.commands)]
    return {
        "Scores": [results.scores_panel(evaluation)],
        "Choices": [None if run.choices is None else training.choices_panel(run.choices)],
        "Analysis": [
            results.length_panel(evaluation),
            training.tuning_panel(run.tunings),
            training.weights_panel(run.models) if run.models else None,
            results.unknown_panel(derived) if derived else None,
        ],
        "Sentences": [sentences_panel(evaluation, derived)],
        "Time": [training.stages_panel(run.stages) if run.stages else None],
        "Repeat": [provenance_panel(run.command, steps, run.settings, run.inputs)],
    }


def _page(title: str, tiles: Sequence[Html | None], panels: Mapping[str, list]) -> str:
    """The page's policy lets it load nothing, and run no script but its own."""
    style, script = _asset("page.css"), join(map(_asset, ("drawing.js", "browser.js")))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", title),
        tag("style", style),
    ]
    shown = {name: group for name, group in panels.items() if any(group)}
    links = tag("nav", *(tag("a", name, href=f"#{name}") for name in shown))
    groups = (tag("div.group", *group, id=name) for name, group in shown.items())
    main = tag("main", tag("div.tiles", *tiles), *groups)
    body = tag("body", tag("header", tag("h1", title), links), main, tag("script", script))
    return f"<!DOCTYPE html>\n{tag('html', tag('head', *head), body, lang='en')}\n"


def _asset(name: str) -> Html:
    return Html((_FOLDER / name).read_text(encoding="utf-8"))
