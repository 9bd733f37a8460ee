"""The exceptions that a user's mistake raises. Commands print them as one line."""

import re
from collections.abc import Collection

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")
_LONGEST_MESSAGE = 2000


class UserError(Exception):
    """A mistake that the user can put right. The message says how."""

    def __str__(self) -> str:
        return _readable(super().__str__())


class FormatError(UserError):
    """A file does not hold what it should. The message starts with its name and line."""

    def __init__(self, name: object, line: int | None, problem: str) -> None:
        super().__init__(name, line, problem)

    def __str__(self) -> str:
        name, line, problem = self.args
        return _readable(f"{name}: {problem}" if line is None else f"{name}:{line}: {problem}")


def _readable(message: str) -> str:
    """Messages quote the input, which may be endless or hold codes that steer a terminal."""
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[:300]} ... {message[-300:]}"
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], message)


def require_choice(what: str, chosen: str, choices: Collection[str]) -> None:
    """Refuse a name that is not on offer."""
    if chosen not in choices:
        raise UserError(f"{chosen!r} is not a {what}; choose among {', '.join(choices)}")
