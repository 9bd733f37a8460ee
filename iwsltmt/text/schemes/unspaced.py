"""What Chinese and Japanese share: usual widths, and cutting runs of letters into words."""

import importlib
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from iwsltmt.core.errors import UserError
from iwsltmt.formats.text import composed
from iwsltmt.text.tokenizer import split_at_addresses

#: Han characters and kana. `re` searches ranges several times faster than `regex` does scripts.
LETTERS = (
    "\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\U00020000-\U000323af"
)

_RUN = re.compile(f"([{LETTERS}]+)")
#: Takes a run's place. It is among the letters, but is no character, so no address holds it.
_STAND_IN = "\U0002ffff"
_WEB_PATH = re.compile(f"/[!-~]{{0,200}}(?<=[/=])[{LETTERS}]")
_WIDE = dict(zip(",?!;:.", "，？！；：。", strict=True))
_SELECTORS = "\ufe00-\ufe02\U000e0100-\U000e01ef"
_SELECTOR = re.compile(f"[{_SELECTORS}]")
#: Full-width forms other than the punctuation of running text, half-width kana, doubles of Han
#: characters, and selectors.
_ODD = f"\u3000＂-＇＊＋－-９＜-＞＠-｝｡-ﾟ￠-￦\uf900-\ufaff\U0002f800-\U0002fa1f{_SELECTORS}"
#: A run of those, or a narrow sign beside a letter. Starting with one class makes the search fast.
_ODD_FORM = re.compile(
    rf"[{_ODD},?!;:.](?:(?<=[{_ODD}])[{_ODD}]*"
    rf"|(?<=[{LETTERS}].)(?<!\.(?=[.0-9A-Za-z]))|(?<!\.)(?=[{LETTERS}]))"
)


def _normalized(text: str) -> str:
    """Make Latin letters, digits and symbols narrow, and kana and signs beside a letter wide."""
    if "\u3099" in text or "\u309a" in text:  # Voicing marks, apart from their kana.
        text = composed(text)
    return _ODD_FORM.sub(lambda match: _usual_form(match[0]), text)


def _usual_form(odd: str) -> str:
    return _WIDE.get(odd) or _SELECTOR.sub("", unicodedata.normalize("NFKC", odd))


def import_extra(module: str, packages: str) -> Any:
    """Import a module of a language pack, or say how to install the pack."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise UserError(
            f"this scheme needs {module}, which is not installed; run: pip install {packages}"
        ) from None


class AsGiven:
    """Words are what lies between the text's own spaces and punctuation."""

    def __init__(self, state: dict[str, Any]) -> None:
        pass

    def segment(self, text: str, tokenize: Callable[[str], str]) -> str:
        """Return lines of tokens. Runs of letters are cut here, and `tokenize` gets the rest."""
        runs: list[str] = []
        parts = split_at_addresses(text) if _WEB_PATH.search(text) else [text]
        for index in range(0, len(parts), 2):
            pieces = _RUN.split(self.normalize(parts[index]))
            parts[index] = f" {_STAND_IN} ".join(pieces[0::2])
            runs += pieces[1::2]
        between = tokenize(" ".join(parts)).split(_STAND_IN)
        in_turn = itertools.zip_longest(between, self.cut(runs) if runs else (), fillvalue="")
        return "".join(itertools.chain.from_iterable(in_turn))

    def normalize(self, text: str) -> str:
        return _normalized(text)

    def cut(self, runs: list[str]) -> Iterable[str]:
        """Return each run of letters with a space between its words."""
        return runs

    def join(self, tokens: list[str]) -> list[str]:
        """Leave the words to `restore`, which puts no space between them."""
        return tokens


class Characters(AsGiven):
    """Each character is a word."""

    def cut(self, runs: list[str]) -> Iterable[str]:
        return map(" ".join, runs)
