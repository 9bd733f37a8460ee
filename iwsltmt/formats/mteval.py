"""The sets of IWSLT and NIST: mteval's XML and SGML, and the `train.tags` files of TED talks.

Released files are often not well-formed, so they are scanned for the few tags that matter. A bare
`&` or `<` in a segment is text.
"""

import html
import itertools
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html.entities import html5
from typing import NamedTuple

from iwsltmt.core.errors import FormatError
from iwsltmt.formats.text import TextSource, name_of, read_lines, split_tokens

#: A document's id, and a segment's id within it.
Key = tuple[str, str]

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(/?(?:srcset|refset|tstset|doc|seg))(?=[\s/>])([^<>]*)>", re.I | re.S
)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_ENCODED = re.compile(
    r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|(\w+));", re.S
)
_TALK_TAG = re.compile(
    r"\s*<(/?)(doc|talkid|url|keywords|speaker|title|description|reviewer|translator)(?=[\s/>])"
    r"([^<>]*)>([^<]*)"
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_logger = logging.getLogger(__name__)


class Segment(NamedTuple):
    """A segment's text, and the line of the file where it starts."""

    text: str
    line: int


class TextSet(NamedTuple):
    """A source, reference or output. `kind` is its tag, and `documents` has their attributes."""

    name: str
    kind: str
    attributes: dict[str, str]
    documents: dict[str, dict[str, str]]
    segments: dict[Key, Segment]


class _Tag(NamedTuple):
    """A tag in lower case, as `seg` or `/seg`, and the raw text up to the next one."""

    name: str
    attributes: dict[str, str]
    line: int
    text: str


def read_sets(source: TextSource) -> list[TextSet]:
    """Return a file's sets, one for each `refid` or `sysid`. A `train.tags` file is one set."""
    name, lines = name_of(source), list(read_lines(source))
    tags = list(_scan("\n".join(lines)))
    if any(tag.name == "seg" for tag in tags):
        return _read_segments(name, tags)
    if any((match := _TALK_TAG.match(line)) and match[2] == "talkid" for line in lines):
        return [_read_talks(name, lines)]
    problem = "expected an XML or SGML set with <seg> tags, or a train.tags file with <talkid> tags"
    raise FormatError(name, None, f"{problem}; plain text needs no conversion")


def _scan(text: str) -> Iterator[_Tag]:
    """Yield the tags that matter. Comments are dropped, and `<seg/>` comes with its end tag."""
    found = [match for match in _TAG.finditer(text) if match[1]]
    ends = [match.start() for match in found[1:]] + [len(text)]
    line, position = 1, 0
    for match, end in zip(found, ends, strict=False):
        line, position = line + text.count("\n", position, match.start()), match.start()
        name, empty = match[1].lower(), match[2].endswith("/")
        attributes = _attributes(match[2].removesuffix("/"))
        yield _Tag(name, attributes, line, "" if empty else _TAG.sub("", text[match.end() : end]))
        if empty:
            yield _Tag(f"/{name}", {}, line, "")


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): _plain("".join(value)) for name, *value in _ATTRIBUTE.findall(text)}


def _plain(text: str) -> str:
    """Return text on one line, with single spaces, and with its entities decoded once."""

    def decode(match: re.Match[str]) -> str:
        if match[1] is not None:
            return match[1]
        return html5.get(f"{match[2]};", match[0]) if match[2] else html.unescape(match[0])

    return " ".join(split_tokens(_ENCODED.sub(decode, text)))


def _read_segments(name: str, tags: list[_Tag]) -> list[TextSet]:
    sets: dict[tuple[str, str], TextSet] = {}
    opened = _Tag("", {}, 0, "")
    document: _Tag | None = None
    for tag, following in itertools.pairwise([*tags, _Tag("", {}, 0, "")]):
        if tag.name in ("srcset", "refset", "tstset"):
            opened = tag
        elif tag.name in ("doc", "/doc"):
            document = tag if tag.name == "doc" else None
        elif tag.name == "seg":
            if following.name != "/seg":
                raise FormatError(name, tag.line, "this <seg> has no </seg>; is the file complete?")
            if document is None:
                raise FormatError(name, tag.line, 'expected a <doc docid="..."> around this <seg>')
            known = opened.attributes | document.attributes
            maker = known.get("refid") or known.get("sysid") or str(opened.line)
            new = TextSet(name, opened.name, opened.attributes, {}, {})
            _add_segment(sets.setdefault((opened.name, maker), new), document, tag)
        elif tag.name == "/seg" and following.name == "/seg":
            raise FormatError(name, following.line, 'this </seg> has no <seg id="...">; add it')
    if document is not None:
        raise FormatError(name, document.line, "this <doc> has no </doc>; is the file complete?")
    return list(sets.values())


def _add_segment(text_set: TextSet, document: _Tag, segment: _Tag) -> None:
    if not (docid := document.attributes.get("docid")):
        raise FormatError(text_set.name, document.line, 'expected docid="..." in this <doc>')
    number = segment.attributes.get("id")
    if not number:
        raise FormatError(text_set.name, segment.line, 'expected id="..." in this <seg>')
    if earlier := text_set.segments.get((docid, number)):
        problem = (
            f"segment {number} of document {docid} is on line {earlier.line} too; "
            "give each segment its own id, and each reference its own refid or sysid"
        )
        raise FormatError(text_set.name, segment.line, problem)
    text_set.documents[docid] = document.attributes
    text_set.segments[docid, number] = Segment(_plain(segment.text), segment.line)


def _read_talks(name: str, lines: list[str]) -> TextSet:
    """Every line that is no metadata is a segment, and is numbered within its talk."""
    talks = TextSet(name, "", {}, {}, {})
    talk, counts = "", Counter[str]()
    for number, line in enumerate(lines, start=1):
        if match := _TALK_TAG.match(line):
            if match[2] in ("doc", "talkid"):
                talk = _plain(match[4]) if match[2] == "talkid" else ""
        elif talk:
            counts[talk] += 1
            talks.documents[talk] = {}
            talks.segments[talk, str(counts[talk])] = Segment(_plain(line), number)
        elif line.strip():
            raise FormatError(name, number, "expected a <talkid> line before a talk's text")
    return talks


def format_submission(
    source: TextSet, lines: Sequence[str], language: str, system: str, sgml: bool
) -> Iterator[str]:
    """Yield the lines of a `tstset` that has one of `lines` for each segment of `source`.

    mteval looks for the system's name on the set in XML, and on each document in SGML.
    """
    if unfit := sum(_NOT_XML.search(line) is not None for line in lines):
        _logger.warning("lines whose control characters became spaces, as XML needs: %d", unfit)
    given = source.attributes
    source_language = given["trglang" if source.kind == "refset" else "srclang"]
    yield from () if sgml else ('<?xml version="1.0" encoding="UTF-8"?>', "<mteval>")
    yield _open_tag(
        "tstset", setid=given["setid"], srclang=source_language, trglang=language, sysid=system
    )
    documents: dict[str, list[str]] = {docid: [] for docid in source.documents}
    for (docid, number), line in zip(source.segments, lines, strict=True):
        text = html.escape(_NOT_XML.sub(" ", line), quote=False).replace("\r", "&#13;")
        documents[docid].append(f"{_open_tag('seg', id=number)}{text}</seg>")
    for docid, segments in documents.items():
        genre = source.documents[docid].get("genre", "")
        yield _open_tag("doc", docid=docid, genre=genre, sysid=system if sgml else "")
        yield from segments
        yield "</doc>"
    yield "</tstset>"
    yield from () if sgml else ("</mteval>",)


def _open_tag(name: str, **attributes: str) -> str:
    pairs = (f' {key}="{html.escape(value)}"' for key, value in attributes.items() if value)
    return _NOT_XML.sub(" ", f"<{name}{''.join(pairs)}>")
