"""The library's one error, and the checks on arguments that raise it."""

import math
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any


class BasketError(ValueError):
    """Input is bad or ambiguous, or passes a limit. The message names the way out."""


def listing(values: Iterable[Any], most: int = 8) -> str:
    """The first few values, quoted, for a message."""
    values = list(values)
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(repr, values[:most])) + rest


def unknown(kind: str, name: Any, known: Iterable[Any]) -> BasketError:
    """The error for a name that is not among the known ones. It offers the nearest."""
    spellings = {str(each).casefold(): each for each in known}
    typed = str(name).casefold()
    near = get_close_matches(typed, spellings, n=3) or [s for s in spellings if typed in s][:3]
    if near:
        advice = f"Did you mean {' or '.join(repr(spellings[each]) for each in near)}?"
    else:
        advice = f"Choose from {listing(spellings.values(), 12)}." if spellings else ""
    return BasketError(f"There is no {kind} {name!r}. {advice}".strip())


def check_choice(kind: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise unknown(kind, value, choices)


def check_number(
    name: str,
    value: Any,
    low: float,
    high: float = math.inf,
    *,
    whole: bool = False,
    hint: str = "",
) -> None:
    """Refuse anything but a finite number from `low` to `high`, both included."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and abs(value) != math.inf):
        span = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        kind = "whole number" if whole else "number"
        raise BasketError(f"{name} must be a {kind} {span}, not {value!r}. {hint}".strip())
