"""Text as a speech recogniser writes it: lower case, no punctuation, and numbers in words.

Numbers are spelt by Unicode's CLDR rules. In a language that has none, they stay digits.
"""

import re

import regex
from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from iwsltmt.core.files import PathLike
from iwsltmt.formats.text import Block, TextSource, composed
from iwsltmt.text.casing import lower
from iwsltmt.text.languages import find_language, primary_code
from iwsltmt.text.memo import Memo
from iwsltmt.text.placeholders.numbers import Numbers, ascii_digits
from iwsltmt.text.streams import convert_file, convert_lines
from iwsltmt.text.tokenizer import split_at_addresses

#: What recognisers write for a noise, or for a word that they do not know.
NON_WORD = r"^(?:<[\w/-]+>|\[[\w-]+\]|\+\+\w+\+\+)$"

_PERCENT = {
    "ar": "بالمئة", "de": "Prozent", "en": "percent", "es": "por ciento", "fr": "pour cent",
    "it": "per cento", "ja": "パーセント", "nl": "procent", "pt": "por cento", "tr": "yüzde",
    "zh": "百分之",
}  # fmt: skip
_PERCENT_FIRST = ("tr", "zh")
#: The endings of ordinals, in the languages where they leave no doubt.
_ORDINAL = {"en": "st|nd|rd|th", "fr": "er|ère|ème|e", "es": r"\.?º", "it": "º", "pt": r"\.?º"}
#: The range in which four bare digits are read as a year, in the languages that read those apart.
_YEAR, _HAVE_YEARS = re.compile(r"(?:1[1-9]|20)\d\d"), ("de", "en", "nl")
_MAX_DIGITS = 15
_SIGN = regex.compile(
    r"(?!(?<=\d)[.,]\d)"
    r"(?:(?<![\p{L}\p{M}\p{N}])['’]|['’](?!\p{L})|[[\p{P}\p{Sk}|<>~♪♫]--['’%&#@§]])+",
    regex.V1,
)
_LOOSE_GROUP = re.compile(r" (?<=\d )(?=\d{3}(?!\d)|%)")


class Speaker:
    """Makes raw lines look like a recogniser's. Lines that already do are left as they are.

    Hyphens become spaces. Apostrophes inside words stay, and so do web and mail addresses.
    """

    def __init__(self, lang: str, lowercase: bool = True) -> None:
        self._code = code = primary_code(lang)
        self._language, self._lowercase = find_language(lang), lowercase
        known = code in RbnfEngine.get_supported_languages()
        self._engine = RbnfEngine.for_language(code) if known else None
        self._numbers = Numbers(lang)
        self._groups_by_spaces = "\xa0" in self._numbers.write("1,000")
        self._number = re.compile(
            r"(%)?(\d+(?:[.,]\d+|[\xa0\u202f]\d{3}(?!\d))*)"
            rf"(?:({_ORDINAL.get(code, '(?!)')})(?!\w)|[\xa0\u202f]?([%％])|(?=(年))|)"
        )
        self._chunks = Memo(self._say_chunk)

    def __call__(self, lines: TextSource) -> list[str]:
        """Return one spoken line for each raw line."""
        return convert_lines(self.say_block, lines)

    def say_block(self, block: Block) -> bytes:
        """Return the spoken lines of a block, each with its line end."""
        text = block.data.decode()
        text = _LOOSE_GROUP.sub("\xa0", text) if self._groups_by_spaces else text
        said = "".join(map(self._chunks.__getitem__, text.replace("\n", " \n ").split(" ")))
        return said.replace(" \n", "\n").encode()

    def _say_chunk(self, chunk: str) -> str:
        """Return the words for what stands between two spaces, each with a space after it."""
        if chunk == "\n":
            return chunk
        parts = split_at_addresses(re.sub(NON_WORD, "", composed(chunk)))
        for index in range(0, len(parts), 2):
            words = (
                self._number.sub(self._say_number, parts[index]) if self._engine else parts[index]
            )
            words = _SIGN.sub(" ", words).replace("’", "'")
            parts[index] = lower(words, self._language) if self._lowercase else words
        return "".join(f"{word} " for word in " ".join(parts).split())

    def _say_number(self, match: re.Match[str]) -> str:
        percent_before, digits, ordinal, percent, year = match.groups()
        digits = ascii_digits(digits)
        purpose = FormatPurpose.ORDINAL if ordinal else FormatPurpose.CARDINAL
        value = self._numbers.read(re.fullmatch(".+", digits))  # type: ignore[arg-type]
        values = [value.replace(",", "")] if value and value[0] != "=" else re.split(r"\D", digits)
        if _YEAR.fullmatch(digits) and not (ordinal or percent or percent_before):
            purpose = FormatPurpose.YEAR if self._code in _HAVE_YEARS else purpose
            values = list(digits) if year and self._code == "zh" else values
        words = [self._spell(value, purpose) for value in values]
        if percent or percent_before:
            at = 0 if self._code in _PERCENT_FIRST else len(words)
            words.insert(at, _PERCENT.get(self._code, "%"))
        if self._language.unspaced:
            return "".join(words)
        is_suffixed = match.string[match.end() : match.end() + 1] in ("'", "’")
        return " " + " ".join(words) + " " * (not is_suffixed)

    def _spell(self, value: str, purpose: FormatPurpose) -> str:
        """Say a very long number, or one such as 007, digit by digit."""
        assert self._engine
        if len(value) > _MAX_DIGITS or re.match(r"0\d", value):
            digits = (self._spell(digit, FormatPurpose.CARDINAL) for digit in value if digit != ".")
            return ("" if self._language.unspaced else " ").join(digits)
        try:
            spelt = self._engine.format_number(value if "." in value else int(value), purpose)
        except (RbnfError, ValueError):  # A language's rules may lack fractions or ordinals.
            return value
        words = spelt.text_by_ruleset.get("spellout-ordinal-masculine", spelt.text)
        return words.replace("〇", "零") if self._code == "zh" else words.replace("・", "点")


def spoken_file(source: TextSource, output: PathLike, lang: str, threads: int | None = 1) -> None:
    """Write a raw text as a recogniser would. See `Speaker`."""
    convert_file(Speaker(lang).say_block, source, output, "speaking", threads)
