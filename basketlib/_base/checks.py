"""Checks on arguments."""

import math
from collections.abc import Collection, Hashable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from basketlib._base.errors import BasketError, Option, unknown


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
        subject = Option(name) if name.isidentifier() else name
        raise BasketError(subject, f" must be a {kind} {span}, not {value!r}. {hint}".rstrip())


def check_result(maker: str, given: Any, kind: type, *columns: str) -> None:
    """Refuse anything but what `maker` gives: an object of this kind, with any such columns."""
    if not isinstance(given, kind) or not all(name in given for name in columns):  # type: ignore[operator]
        raise BasketError(f"Expected the result of {maker}, not this {type(given).__name__}.")


def seeded(seed: int | None) -> np.random.Generator:
    """Random numbers: the same ones for the same seed, and fresh ones for None."""
    if seed is not None:
        check_number("seed", seed, 0, whole=True)
    return np.random.default_rng(seed)


def factors(kind: str, given: Mapping[Hashable, float], names: list) -> np.ndarray:
    """A factor for each name: the one given, or else 1."""
    if not isinstance(given, Mapping):
        raise BasketError(f"Give a dict from {kind} to factor, not {given!r}.")
    for name, factor in given.items():
        if name not in names:
            raise unknown(kind, name, names)
        check_number(f"The factor for {name!r}", factor, 0)
    return np.array([given.get(name, 1) for name in names], float)
