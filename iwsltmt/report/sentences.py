"""The sentence browser's controls and data. browser.js shows a page of it at a time."""

import json
from collections.abc import Iterable, Sequence

from iwsltmt.formats.derivations import Derived
from iwsltmt.report.evaluation import Evaluation
from iwsltmt.report.markup import Html, panel, tag

_ORDERS = {
    "line": "line number",
    "gain": "largest gain",
    "loss": "largest loss",
    "best": "best score",
    "worst": "worst score",
    "long": "longest",
}


def sentences_panel(evaluation: Evaluation, derivations: Sequence[Derived]) -> Html:
    outputs = list(enumerate(evaluation.names))
    others = [*(outputs if len(outputs) > 1 else []), ("", "the reference")]
    controls = [
        tag("label.grow", "Search", tag("input", id="search", type="search", dir="auto")),
        _choice("Show", "shown", outputs[::-1]),
        _choice("Against", "against", others),
        _choice("Sort by", "order", _ORDERS.items()),
        tag("label.check", tag("input", id="differing", type="checkbox"), "only if they differ"),
    ]
    pager = tag("button", "‹ Previous", id="previous"), tag("button", "Next ›", id="next")
    note = "Each has its chrF and its gain over the other output. Words that differ are marked."
    if derivations:
        note += " In pictures, unknown words are red"
        note += ", and ⇄ swaps two parts." if derivations[0].tree else "."
    return panel(
        "Sentences",
        note,
        tag("div.controls", *controls),
        tag("div.pager", tag("span", id="count", role="status"), *pager),
        tag("div", tag("noscript", "Browsing the sentences needs JavaScript."), id="sentences"),
        tag("script", _data(evaluation, derivations), id="data", type="application/json"),
        kind="panel.wide",
    )


def _choice(label: str, name: str, options: Iterable[tuple[object, str]]) -> Html:
    listed = (tag("option", text, value=value) for value, text in options)
    return tag("label", label, tag("select", *listed, id=name, autocomplete="off"))


def _data(evaluation: Evaluation, derivations: Sequence[Derived]) -> Html:
    """Return JSON with no `<` in it, which therefore cannot end its element."""
    first = evaluation.outputs[0]
    data: dict[str, object] = {
        "names": evaluation.names,
        "source": evaluation.source,
        "references": [
            list(dict.fromkeys(filter(str.strip, group)))
            for group in zip(*evaluation.references, strict=True)
        ],
        "outputs": [
            first,  # In the others, null stands for the same line as here.
            *(
                [None if line == same else line for line, same in zip(lines, first, strict=True)]
                for lines in evaluation.outputs[1:]
            ),
        ],
        "scores": evaluation.by_line(),
        "lengths": evaluation.lengths(),
        "ignoresCase": evaluation.ignores_case,
        "derivations": {one.line - 1: one[1:] for one in derivations},
    }
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return Html(text.replace("<", "\\u003c"))
