"""Where names say nothing, or the cells deny them: ask, and offer the columns that fit."""

from itertools import islice, permutations
from typing import Any

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.errors import BasketError, Message, Option, listing
from basketlib.reading.cells import Row, cells_at, filled, list_mark, usual_kind
from basketlib.reading.headers import ROLES, Header
from basketlib.reading.options import Options
from basketlib.reading.sheets import Sheet

SAMPLE = 5000


class Behaviour:
    """How a column's cells behave."""

    def __init__(self, cells: Row) -> None:
        self.codes, found = pd.factorize(np.array(cells, object))
        self.kind, self.n = usual_kind(found[:200]), len(found)
        self.is_label = self.kind in ("whole", "code", "word") and not values.are_ticks(found)
        self.is_label &= cells.count("") <= len(cells) / 3
        self.repeats = 1 < self.n < len(cells)
        self.in_runs = np.count_nonzero(np.diff(self.codes) == 0) >= 0.9 * (len(cells) - self.n)
        # The lines of a basket are numbered 1, 2, 3 or 10, 20, 30, and so 1 is the commonest.
        self.is_count = False
        if len(cells) > 5 and all(cell.isdecimal() and len(cell) < 4 for cell in found):
            numbers = np.array(cells, int)
            times = np.bincount(numbers // max(1, np.gcd.reduce(numbers)))[1:]
            is_falling = (np.diff(times) <= np.sqrt(times[1:]) - 1).all()
            self.is_count = bool(len(times) > 1 and times.all() and is_falling)


def _fitting_pairs(cells: list[Row], basket: list[int], item: list[int]) -> list[tuple[int, int]]:
    """The pairs of columns that behave as a basket and an item, among those allowed.

    Both repeat, but seldom together. A till also writes a basket's lines one after another.
    """
    columns, shares = [Behaviour(each) for each in cells[:40]], {}
    for (b, key), (i, label) in permutations(enumerate(columns), 2):
        varies = label.is_label and (label.repeats or label.kind == "word")
        if b in basket and i in item and key.is_label and key.repeats and varies:
            pairs = len(np.unique(key.codes * label.n + label.codes))
            if pairs > max(key.n, len(key.codes) / 2) and (key.in_runs or key.n > 2):
                shares[b, i] = pairs / len(key.codes)
    likely = sorted(shares, key=lambda pair: -shares[pair])
    likely = [(b, i) for b, i in likely if columns[b].in_runs] or likely
    likely = [(b, i) for b, i in likely if columns[b].kind != "word"] or likely
    likely = [(b, i) for b, i in likely if not columns[i].is_count] or likely
    # Numbers may as well be prices, so as items they must fit better than any words do.
    words = {b: shares[b, i] for b, i in reversed(likely) if columns[i].kind != "whole"}
    return [
        (b, i)
        for b, i in likely
        if shares[b, i] > words.get(b, 0) * (1 if columns[i].kind == "whole" else 0.85)
        and shares[b, i] > 0.7 * shares[likely[0]]
    ]


def unnamed(header: Header) -> list[int]:
    """The columns whose names give them no role."""
    return sorted({*range(len(header.names))} - {*header.having(*ROLES)})


def denied_role(header: Header, basket: int, item: int, options: Options) -> str | None:
    """A role that was given by its name alone and that the first cells deny."""
    key, label = Behaviour(header.cells[basket]), Behaviour(header.cells[item])
    others = unnamed(header)
    if options.basket is None:
        pairs = _fitting_pairs(header.cells, others, [item])
        rivals = [Behaviour(header.cells[b]) for b, _ in pairs]
        is_loose = not (key.in_runs and key.repeats) and any(each.in_runs for each in rivals)
        if is_loose or (rivals and (not key.is_label or (key.n == 1 and key.kind == "word"))):
            return "basket"
    if options.item is None:
        numbers = pd.to_numeric(pd.Series(header.cells[item], dtype=object), errors="coerce")
        is_serial = len(numbers) > 9 and (numbers.diff()[1:] == 1).all()
        is_odd = is_serial or not label.is_label or label.is_count
        if is_odd and label.kind != "list" and _fitting_pairs(header.cells, [basket], others):
            return "item"
    return None


def offers(sheet: Sheet, header: Header, known: dict[str, list[int]]) -> dict[str, list[int]]:
    """For the basket and the item, the columns whose contents fit. `known` narrows the choice."""
    rows, every = filled(islice(sheet.rows(), header.skip, SAMPLE)), range(len(header.names))
    cells = [cells_at(i, rows) for i in every]
    pairs = _fitting_pairs(cells, known.get("basket") or [*every], known.get("item") or [*every])
    lists = [i for i in every if header.kinds[i] != "number" and list_mark(header.shown(i))]
    if lists and not any(Behaviour(cells[b]).in_runs for b, _ in pairs):
        return {"basket": [], "item": lists}
    baskets, items = [b for b, _ in pairs], lists + [i for _, i in pairs]
    return {"basket": [*dict.fromkeys(baskets)][:4], "item": [*dict.fromkeys(items)][:4]}


def ask(header: Header, offered: dict[str, list[int]], reason: str, *more: str) -> BasketError:
    """The question of which columns have these roles."""
    parts: list[str | Option] = [reason, f" {header} Give "]
    for role, found in offered.items():
        keys = _keys(header, found) if role == "basket" else [*map(header.name, found)]
        parts += [Option(role, *keys) if keys else Option(role, ...), ", "]
    parts[-1] = "."
    for i in dict.fromkeys(i for found in offered.values() for i in found):
        examples = [cell[:30] for cell in dict.fromkeys(filter(None, header.shown(i)))][:3]
        parts.append(f" {header.name(i)!r} holds {listing(examples)}.")
    return BasketError(Message(*parts, *more))


def _keys(header: Header, found: list[int]) -> list:
    """The ways to name a basket. A customer's visit needs its day, and so may a number."""
    dates = [i for i, kind in enumerate(header.kinds) if kind == "date"]
    day = (header.having("time") or header.having("clock") or dates)[:1]
    who, keys = header.having("customer id", "customer", "user")[:1], list[Any]()
    for i in found or (who if not header.having("basket") else []):
        dated = [cell[:10] for d in day for cell in header.cells[d]]
        visits = {*zip(header.cells[i], dated, strict=False)}
        if day and (i in who or len(visits) > len({*header.cells[i]})):
            keys.append([header.name(i), header.name(day[0])])
        if not (day and i in who):
            keys.append(header.name(i))
    return keys
