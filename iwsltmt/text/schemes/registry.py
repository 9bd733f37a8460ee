"""Which schemes each language has, and loading one with what it learnt.

A language's module has `SCHEMES`, its classes by name, and `DEFAULT`, the name for a source side.
A class is built from a state that JSON can hold, which is `{}` without a model. It has any of:

    learn(counts)            a class method: the state, from the counts of a text's tokens
    segment(text, tokenize)  the tokens of whole raw lines, with `tokenize` for what it leaves
    split(token)             the pieces of an unescaped token, which are the same wherever it stands
    join(tokens)             the words for a run of pieces; only with this may it be a target's
    relatives(piece)         the training text's pieces that may stand in for one, with their costs
    plain(piece)             the text of a piece that is left untranslated
    whole_tokens             a pattern for tokens that the tokenizer must not cut
"""

import importlib
from typing import Any, NamedTuple

from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike
from iwsltmt.text.languages import primary_code
from iwsltmt.text.schemes.sentencepiece import Bpe, Unigram
from iwsltmt.text.schemes.whole import Whole

NONE = "none"
DEFAULT = "default"

_MODULES = {
    "ar ara arb": "arabic",
    "ja jpn": "japanese",
    "tr tur": "turkish",
    "zh zho chi cmn": "chinese",
}
_MODULE_OF = {code: module for codes, module in _MODULES.items() for code in codes.split()}


class _Plain:
    """Tokens stay as the tokenizer leaves them."""

    def __init__(self, state: dict[str, Any]) -> None:
        pass

    def join(self, tokens: list[str]) -> list[str]:
        return tokens


class Scheme(NamedTuple):
    """A scheme at work. `lowercase` tells that it learnt from lowercased tokens."""

    name: str
    rules: Any
    lowercase: bool = False


def schemes_of(lang: str, target: bool = False) -> dict[str, Any]:
    """Return a language's scheme classes by name, with the side's default first."""
    schemes: dict[str, Any] = {NONE: _Plain, "bpe": Bpe, "unigram": Unigram, "whole": Whole}
    if name := _MODULE_OF.get(primary_code(lang)):
        module = importlib.import_module(f"iwsltmt.text.schemes.{name}")
        first = NONE if target else module.DEFAULT
        schemes = {first: None} | module.SCHEMES | schemes
    return {name: kind for name, kind in schemes.items() if not target or hasattr(kind, "join")}


def find_scheme(lang: str, name: str | None, target: bool = False) -> tuple[str, Any]:
    """Return the name and class of a scheme, which for None or `default` is the side's default."""
    schemes = schemes_of(lang, target)
    name = next(iter(schemes)) if name is None or name == DEFAULT else name
    if name not in schemes:
        kind = f"a scheme for {lang}" + " that `restore` can undo" * target
        raise UserError(f"expected {kind} ({', '.join(schemes)}), found {name!r}")
    return name, schemes[name]


def load_scheme(
    lang: str, name: str | None, model: PathLike | None, target: bool = False
) -> Scheme:
    """Return the scheme of a model, or the named one with nothing learnt, or else `none`."""
    if model is None:
        if name is None:
            return Scheme(NONE, _Plain({}))
        name, kind = find_scheme(lang, name, target)
        return Scheme(name, kind({}))
    from iwsltmt.formats.archive import damaged  # NumPy is slow to import.
    from iwsltmt.formats.scheme import read_scheme_model

    stored = read_scheme_model(model)
    if _family(stored.lang) != _family(lang):
        raise FormatError(model, None, f"was trained for {stored.lang}; give a model for {lang}")
    if name is not None and find_scheme(lang, name, target)[0] != stored.scheme:
        raise FormatError(model, None, f"holds the scheme {stored.scheme}; do not also name {name}")
    name, kind = find_scheme(lang, stored.scheme, target)
    try:
        return Scheme(name, kind(stored.state), stored.lowercase)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise damaged(model, "what it learnt cannot be read") from error


def _family(lang: str) -> str:
    return _MODULE_OF.get(primary_code(lang), primary_code(lang))
