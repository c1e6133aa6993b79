"""Ways to mark an answer. A marker returns advice, or None if the answer is right."""

from collections.abc import Callable
from numbers import Real
from typing import Any

Marker = Callable[[Any], str | None]
TRY_AGAIN = "Have another go, or open the hint."


class NotTriedError(Exception):
    """The answer is still a placeholder."""


def same(answer: Any, right: Any, within: float = 0.004) -> bool:
    if isinstance(right, Real):
        return isinstance(answer, Real) and abs(float(answer) - float(right)) <= within
    if isinstance(right, tuple):
        return len(answer) == len(right) and all(map(same, answer, right))
    return isinstance(answer, type(right)) and answer == right


def value(right: Any, slips: dict[Any, str] | None = None, within: float = 0.004) -> Marker:
    """One right value. `slips` gives advice for wrong values that have a likely cause."""

    def mark(answer: Any) -> str | None:
        if same(answer, right, within):
            return None
        if isinstance(right, Real) and not isinstance(answer, Real):
            return "The answer should be a single number."
        likely = (advice for slip, advice in (slips or {}).items() if same(answer, slip, within))
        return next(likely, TRY_AGAIN)

    return mark


def function(*cases: tuple[str, tuple, Any]) -> Marker:
    """A function, tried on cases: a description, the arguments, and the right result."""

    def mark(answer: Callable) -> str | None:
        for description, arguments, right in cases:
            result = answer(*(each.copy() if hasattr(each, "copy") else each for each in arguments))
            if result is ...:
                raise NotTriedError
            if not same(result, right):
                return f"For {description}, it should return {right!r}, but it returns {result}."
        return None

    return mark
