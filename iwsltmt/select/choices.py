"""The methods, their settings and sizes. Commands import this without loading NumPy."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from iwsltmt.core.errors import UserError, require_choice

#: Each method, with its default order of n-grams.
ORDERS = {"moore-lewis": 2, "probabilistic": 5, "infrequent": 3, "feature-decay": 3, "random": 1}
METHODS = tuple(ORDERS)
SIDES = {"both": (0, 1), "source": (0,), "target": (1,)}
THRESHOLD = 10
#: A pair with more words than this on a side is never chosen.
MAX_LENGTH = 1000

_MAX_ORDER = 10
_MAX_THRESHOLD = 1_000_000


@dataclass(frozen=True)
class Settings:
    """How pairs are ranked. What is None takes the method's default."""

    method: str
    order: int | None = None
    #: For `infrequent`: an n-gram is rare until the training text has it this often.
    threshold: int | None = None
    #: For `moore-lewis`: the sides that are scored.
    sides: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_choice("choice of sides", self.sides or "both", SIDES)
        for name, owner in ("threshold", "infrequent"), ("sides", "moore-lewis"):
            if getattr(self, name) is not None and self.method != owner:
                raise UserError(f"--{name} belongs to {owner}; leave it out for {self.method}")
        for name, most in ("order", _MAX_ORDER), ("threshold", _MAX_THRESHOLD):
            if (value := getattr(self, name)) is not None and not 1 <= value <= most:
                raise UserError(f"expected --{name} from 1 to {most}, found {value}")
        if self.seed < 0:
            raise UserError(f"expected --seed of 0 or more, found {self.seed}")

    @property
    def ngram_order(self) -> int:
        return self.order or ORDERS[self.method]


class Size(NamedTuple):
    """An amount of pairs, of source words (the unit `w`), or per cent of the pool's pairs."""

    amount: Fraction
    unit: str

    def limit(self, pool_pairs: int) -> int:
        """Return the number of pairs, or of words."""
        return math.ceil(self.amount * pool_pairs / 100 if self.unit == "%" else self.amount)


def parse_size(size: int | str) -> Size:
    """Read a size such as 50000, 950000w or 2.5%."""
    if match := re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]{1,15}(?=%))?)([w%]?)", str(size)):
        parsed = Size(Fraction(match[1]), match[2])
        if 0 < parsed.amount <= (100 if parsed.unit == "%" else math.inf):
            return parsed
    raise UserError(
        "expected a size above 0, in pairs (50000), source words (950000w) "
        f"or per cent of the pool (10%), found {size!r}"
    )
