"""SubRip (SRT) and WebVTT files. All that is not the text of a cue is kept as it was written.

Subtitle libraries rebuild a file from what they understand of it, and so lose identifiers,
settings, comments or regions. Here a file is only cut at its cues.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from iwsltmt.core.errors import FormatError
from iwsltmt.formats.text import Block

MAX_CUE_CHARACTERS = 10_000

_TIME = r"(?:([0-9]{1,9}):)?([0-9]{1,2}):([0-9]{1,2}(?:[,.][0-9]{1,9})?)"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_MEANT_AS_TIMING = re.compile(r"\s*-?[0-9]+:[0-9][0-9:,. ]*[-–—]+ ?>|\s*[0-9]\S*\s*-->\s*[0-9]+:")
_NUMBER = re.compile(r"\s*[0-9]{1,18}\s*")
_WEBVTT = re.compile(r"WEBVTT(?:\s|$)")
_NO_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_EXPECTED = "expected times such as 00:01:02,500 --> 00:01:04,000"


class Cue(NamedTuple):
    """A cue's text with its tags, its times in seconds, and the lines since the last cue."""

    text: str
    start: float = 0
    end: float = 0
    head: tuple[str, ...] = ()


class Subtitles(NamedTuple):
    """The cues of a file, and the lines after the last one."""

    is_webvtt: bool
    cues: list[Cue]
    tail: list[str]


def looks_like_subtitles(block: Block) -> bool:
    """Tell whether the first block of a text opens as SRT or WebVTT does."""
    first, second, *_ = (*block.data[:1000].decode(errors="ignore").strip().split("\n"), "")
    timing = second if _NUMBER.fullmatch(first) else first
    return bool(_WEBVTT.match(first) or _TIMING.fullmatch(timing))


def parse_subtitles(lines: list[str], name: str) -> Subtitles:
    """Parse the lines of a file of either kind. SRT cues that have no number are given one."""
    lines = [line.rstrip("\r") for line in lines]
    is_webvtt = bool(_WEBVTT.match(next(filter(str.strip, lines), "")))
    timings = {at: match for at, line in enumerate(lines) if (match := _TIMING.fullmatch(line))}
    heads = [at - _has_identifier(lines, at, is_webvtt) for at in timings] + [len(lines)]
    for at, line in enumerate(lines):
        if at not in timings and _MEANT_AS_TIMING.match(line):
            raise FormatError(name, at + 1, f"{_EXPECTED}, found {line[:60]!r}")
    kept = _between_cues(lines, 0, heads[0], is_webvtt, name)
    cues, number = [], 0
    for (at, timing), head, stop in zip(timings.items(), heads, heads[1:], strict=False):
        end = _end_of_text(lines, at + 1, stop, is_webvtt)
        text = "\n".join(filter(str.strip, lines[at + 1 : end]))
        require_short(text, name, at + 2)
        identifier = lines[head:at]
        if not is_webvtt:
            number = int(identifier[0]) if identifier else number + 1
            identifier = identifier or [str(number)]
        times = _seconds(*timing.groups()[:3]), _seconds(*timing.groups()[3:])
        cues.append(Cue(text, *times, (*kept, *identifier, lines[at])))
        kept = _between_cues(lines, end, stop, is_webvtt, name)
    return Subtitles(is_webvtt, cues, kept)


def format_subtitles(subtitles: Subtitles, texts: Iterable[str]) -> str:
    """Return a file with new texts in its cues. A blank line ends each."""
    lines: list[str] = []
    for cue, text in zip(subtitles.cues, texts, strict=True):
        lines += *cue.head, *filter(None, [text]), ""
    return "".join(f"{line}\n" for line in lines + subtitles.tail)


def require_short(text: str, name: str, line: int) -> None:
    if len(text) > MAX_CUE_CHARACTERS:
        problem = f"a cue may have {MAX_CUE_CHARACTERS} characters, found {len(text)}; split it"
        raise FormatError(name, line, problem)


def _seconds(hours: str | None, minutes: str, seconds: str) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(seconds.replace(",", "."))


def _has_identifier(lines: list[str], timing: int, is_webvtt: bool) -> bool:
    """A number before the times is the cue's. So in WebVTT is any line that opens their block."""
    before, line = ["", "", *lines[max(timing - 2, 0) : timing]][-2:]
    if _NUMBER.fullmatch(line):
        return not _TIMING.fullmatch(before)
    opens_block = line.strip() and not before.strip() and not _TIMING.fullmatch(line)
    return is_webvtt and bool(opens_block) and not _WEBVTT.match(line)


def _end_of_text(lines: list[str], begin: int, stop: int, is_webvtt: bool) -> int:
    """Text goes on after a stray blank line, unless what follows looks like a block of its own."""
    opens_block = _NO_CUE.match if is_webvtt else _NUMBER.fullmatch
    starts = (at for at in range(begin + 1, stop) if not lines[at - 1].strip())
    return next((at for at in starts if opens_block(lines[at])), stop)


def _between_cues(lines: list[str], begin: int, stop: int, is_webvtt: bool, name: str) -> list[str]:
    """Return WebVTT's header and other blocks, with a blank line after them. SRT has none."""
    filled = [at for at in range(begin, stop) if lines[at].strip()]
    if filled and not is_webvtt:
        at = filled[len(filled) > 1 and bool(_NUMBER.fullmatch(lines[filled[0]]))]
        raise FormatError(name, at + 1, f"{_EXPECTED}, found {lines[at][:60]!r}")
    return [*lines[filled[0] : filled[-1] + 1], ""] if filled else []
