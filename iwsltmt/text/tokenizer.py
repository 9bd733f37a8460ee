"""Where a line breaks into tokens. The rules are close to those of Moses's tokenizer.perl."""

import regex

from iwsltmt.formats.text import composed
from iwsltmt.text.languages import Language

#: A letter of a script that is written without spaces. Each is a token, with its marks.
UNSPACED = (
    r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    r"&&[\p{L}\p{Nl}]]"
)
#: What lies between tokens: spaces, controls, and invisible signs such as direction marks.
_GAP = r"[\p{Z}\p{Cc}\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
_ATTACHED = r"[\p{M}\xad\u200c\u200d]"
_LETTER = rf"[\p{{L}}--{UNSPACED}]"
_ALPHANUMERIC = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
_IN_WORD = rf"[{_ALPHANUMERIC}{_ATTACHED}\-]"

# The repeats before `@` and `/` are bounded, or a long line would be searched from every token.
_HOST = rf"(?:{_IN_WORD}{{1,63}}+\.){{1,8}}"
_IN_PATH = rf"[{_IN_WORD}_/=#%&+~@$*.,;:!?'|]"
_PATH = (
    rf"(?:{_IN_PATH}|\({_IN_PATH}*+\)|\[{_IN_PATH}*+\]|(?<=[/=]){UNSPACED}++)*"
    r"(?<![.,;:!?'*|])"
)
#: The endings that make an address of a bare name, with no `www.` or path.
_DOMAINS = "com|org|net|edu|gov|int|info|io|tv|eu|uk|us|ca|au|br|ch|cn|de|es|fr|it|jp|nl|ru|tr"
_ADDRESS = (
    rf"(?:(?:[A-Za-z]{{2,8}}://|mailto:|(?i:www)\.)(?={_IN_WORD}|/){_PATH}"
    rf"|{_ALPHANUMERIC}[{_IN_WORD}_.%+']{{0,63}}+@{_HOST}{_LETTER}{_IN_WORD}*+"
    rf"|{_HOST}(?:[a-z]{{2,6}}(?::\d{{1,5}})?/{_PATH}"
    rf"|(?<={_IN_WORD}{{2}}\.)(?:{_DOMAINS})(?!\.?{_IN_WORD})))"
)
_WHOLE_ADDRESS = regex.compile(f"({_ADDRESS})", regex.V1)

_FOLDED = str.maketrans(
    dict.fromkeys("‘’‚‛‹›´`", "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | {"…": "...", "\xad": "", "\u202f": "\xa0"}
)


def is_address(token: str) -> bool:
    """Tell whether an unescaped token is a web or mail address."""
    return ("." in token or ":" in token) and _WHOLE_ADDRESS.fullmatch(token) is not None


def split_at_addresses(text: str) -> list[str]:
    """Return the parts of a raw text, of which every second is an address."""
    return _WHOLE_ADDRESS.split(text)


def fold(token: str) -> str:
    """Return the plain form of a token: composed letters, and ASCII quotes, dashes and dots."""
    if token.isascii() and "`" not in token:
        return token
    return token if is_address(token) else composed(token.translate(_FOLDED))


class Tokenizer:
    """Splits lines of one language. With `whole_runs`, a run of unspaced letters is one token.

    So is whatever matches the pattern `whole_tokens`.
    """

    def __init__(
        self, language: Language, whole_runs: bool = False, whole_tokens: str | None = None
    ) -> None:
        pattern = _token_pattern(language, whole_runs, whole_tokens)
        self._split = regex.compile(pattern, regex.V1).split

    def split(self, text: str, ends_line: bool = True) -> tuple[list[str], list[str]]:
        """Return a text's tokens, and its gaps: one before each token and one after the last."""
        parts = self._split(text if ends_line else f"{text} ")
        parts[-1] = parts[-1].removesuffix("" if ends_line else " ")
        return parts[1::2], parts[0::2]

    def depends_on_next_word(self, text: str) -> bool:
        """Tell whether the next word decides if a text's last full stop is an abbreviation's."""
        return len({len(self._split(f"{text} {word}")) for word in "aA1"}) > 1


def _token_pattern(language: Language, whole_runs: bool, whole_tokens: str | None) -> str:
    alternatives = (
        rf"(?:{UNSPACED}\p{{M}}*+){'++' * whole_runs}",
        rf"(?=[^ .:]{{1,130}}+[.:][^ ]){_ADDRESS}",
        *filter(None, [whole_tokens]),
        r"(?<![^ ])-(?=\p{Lu})",  # A dash that opens a line of dialogue.
        _word_pattern(language),
        r"\.\.++|……++|——++",
        r"\p{Regional_Indicator}{2}",
        r".(?:[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]|\u200d\p{So})*+",
    )
    commonest = r"\p{Latin}++(?=,? |\.$)|,(?= )|\.$"  # Only a short cut.
    return f"({commonest}|(?!{_GAP})(?:{'|'.join(alternatives)}))"


def _word_pattern(language: Language) -> str:
    after_letter = rf"(?<={_LETTER}\p{{M}}{{0,4}})"
    inner_apostrophe = rf"{after_letter}['’](?={_LETTER})"
    starts = [r"(?<![^ ])\."]
    links = [r"\.", r"(?<=\d),(?=\d)", r"(?<=\d)[\xa0\u202f](?=\d{3})", language.inner_punctuation]
    ends = [rf"\.(?!\.|$)(?:{_abbreviation_pattern(language)})"]
    if language.apostrophe == "right":
        starts += [inner_apostrophe, r"(?<=\d)['’](?=s)"]
    elif language.apostrophe == "left":
        ends.append(inner_apostrophe)
    elif language.apostrophe == "inside":
        links.append(inner_apostrophe)
    start, link, end = ("|".join(patterns) for patterns in (starts, links, ends))
    return rf"(?:{start})?{_IN_WORD}++(?:(?:{link}){_IN_WORD}++)*+(?:{end})?"


def _abbreviation_pattern(language: Language) -> str:
    """Return a pattern that matches, without consuming, just after an abbreviation's full stop."""

    def after(words: str) -> str:
        return rf"(?<=(?<![{_IN_WORD}'’.])(?:{'|'.join(words.split())})\.)"

    patterns = [after(rf"\p{{Lu}} {language.abbreviations}"), r"(?<=\p{L}\.\p{L}{1,2}\.)"]
    if language.number_abbreviations:
        patterns.append(after(language.number_abbreviations) + r"(?=[ \xa0]\d)")
    if not language.abbreviations:
        patterns.append(r"(?= \p{Ll})")
    return "|".join(patterns)
