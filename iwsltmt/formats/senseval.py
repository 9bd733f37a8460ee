"""Senseval's lexical samples and answer keys.

The samples look like XML, but as distributed they have no single root, bare ampersands and
undeclared entities. So tags are matched by pattern.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from iwsltmt.core.errors import FormatError
from iwsltmt.formats.text import TextSource, name_of, read_lines, split_tokens

_ELEMENT = re.compile(r"<(lexelt|instance)\b([^<>]*)>")
_ANSWER = re.compile(r"<answer\b([^<>]*)>")
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(["'])(.*?)\2""")
_HEAD = re.compile(r"<head\b[^<>]*>([^<>]*)</head>")
_TAG = re.compile(r"</?\w[^<>]*>")


class Instance(NamedTuple):
    """A use of a lexical `item`, as `words[begin:end]`, with the right senses if they are given."""

    item: str
    name: str
    words: list[str]
    begin: int
    end: int
    senses: list[str]


def read_sample(source: TextSource) -> Iterator[Instance]:
    """Yield each instance. Of several heads in a context, the first counts."""
    text, item = "\n".join(read_lines(source)), None
    elements = list(_ELEMENT.finditer(text))
    if not any(element[1] == "instance" for element in elements):
        raise FormatError(name_of(source), None, "expected a lexical sample, found no <instance>")
    stops = [element.start() for element in elements[1:]] + [len(text)]
    for element, stop in zip(elements, stops, strict=True):
        try:
            if element[1] == "lexelt":
                item = _attribute(element[2], "item")
            elif item is None:
                raise ValueError('expected <lexelt item="..."> before the first instance')
            else:
                yield _instance(item, _attribute(element[2], "id"), text[element.end() : stop])
        except ValueError as error:
            line = text.count("\n", 0, element.start()) + 1
            raise FormatError(name_of(source), line, str(error)) from None


def _attribute(attributes: str, name: str) -> str:
    values = {key: html.unescape(value) for key, _, value in _ATTRIBUTE.findall(attributes)}
    if len(words := split_tokens(values.get(name, ""))) != 1:
        raise ValueError(f'expected {name}="...", without spaces, found {attributes[:60]!r}')
    return words[0]


def _instance(item: str, name: str, body: str) -> Instance:
    answers, _, rest = body.partition("<context>")
    context, closed, _ = rest.partition("</context>")
    if not closed or not (head := _HEAD.search(context)) or not split_tokens(head[1]):
        raise ValueError(f"expected {name} to have a whole <context> with a word in <head>")
    before, inside, after = (
        split_tokens(html.unescape(_TAG.sub(" ", part)))
        for part in (context[: head.start()], head[1], context[head.end() :])
    )
    senses = [_attribute(answer, "senseid") for answer in _ANSWER.findall(answers)]
    return Instance(
        item, name, before + inside + after, len(before), len(before) + len(inside), senses
    )


def read_key(source: TextSource) -> dict[str, list[str]]:
    """Return each instance's right senses, from lines of `ITEM INSTANCE SENSE...`."""
    key = {}
    for number, line in enumerate(read_lines(source), start=1):
        if fields := split_tokens(line.partition("!!")[0]):
            if len(fields) < 3 or fields[0].startswith("<"):
                problem = f"expected a key's `ITEM INSTANCE SENSE...`, found {line[:40]!r}"
                raise FormatError(name_of(source), number, problem)
            key[fields[1]] = fields[2:]
    return key
