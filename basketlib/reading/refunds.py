"""Which lines are cancelled or refunds. A sure sign is acted on, and a doubtful one asked about."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.errors import BasketError, Option
from basketlib._base.tables import quantities
from basketlib.reading.headers import bare
from basketlib.reading.options import Options
from basketlib.reading.suspects import CHARGE

Columns = dict[str, list[pd.Series]]  # The columns that have each role.
Signs = list[tuple[pd.Series, np.ndarray]]  # Columns, each with the lines that look like refunds.

FLAGS = ["cancelled", "voided", "refunded", "returns"]  # Roles whose name is the news.
STATUSES = ["status", *FLAGS]
CANCELLED = (
    r"cancell?(ed|ation)|void(ed)?|failed|declined|rejected|expired|storn(o|iert)|annul[éel]\w*"
    r"|anulad[oa]|cancelad[oa]|geannuleerd|batal|已?取消|отмен\w+"
)
REFUNDED = (
    r"refund(ed)?|return(ed)?|chargeback|reversed|credit note|retur|retoure?|rembours\w+"
    r"|devoluci[oó]n|reembols\w+|erstattet|已?退[款货]|返品|возврат"
)
# "Not refunded" and "return rejected" are sales after all.
HEDGED = (
    rf"(.*[\W_])?((no[nt]?|partial\w*)[\W_]+({CANCELLED}|{REFUNDED})"
    rf"|({CANCELLED}|{REFUNDED})[\W_]+({CANCELLED}|request\w*|pending))"
)

# What a status column says of a line.
SILENT, CANCELS_ORDER, CANCELS_LINE, STANDS = range(4)


def _says(column: pd.Series, words: str) -> np.ndarray:
    """Which cells have such a word in them, as "Cancelled by customer" has."""
    return values.matches(column, rf"(?!{HEDGED}$)(.*[\W_])?({words})([\W_].*)?")


def _flagged(column: pd.Series) -> np.ndarray:
    """A column such as "cancelled" holds yes and no, or else when it happened, or how much."""
    is_no = values.matches(column, rf"{values.MISSING}|[\W0]+|n|f|false|not?( .*)?")
    is_yes = values.matches(column, "|".join([*values.YES, r".*\d.*", CANCELLED, REFUNDED]))
    if (bad := ~is_no & ~is_yes).any():
        found = f"{column.name!r} should hold yes and no, but {values.first_cell(column, bad)}."
        raise BasketError(f"{found} Mend it, or give ", Option("status", False), ".")
    return ~is_no


def _refunded(columns: Columns, n_lines: int) -> np.ndarray:
    said = [_says(column, REFUNDED) for column in columns["status"]]
    return np.any([np.zeros(n_lines, bool), *said, *map(_flagged, columns["refunded"])], axis=0)


def undone(columns: Columns, n_rows: int) -> np.ndarray:
    """Where each row is a whole basket: those that are cancelled or refunded."""
    found = cancellations(marks(columns), np.arange(n_rows)) | _refunded(columns, n_rows)
    _ask_about_words(columns, _worded(columns), ~found)
    return found


def marks(columns: Columns) -> list[np.ndarray]:
    """For each column that can cancel a line, what it says of each."""
    found = []
    for role in ["status", "cancelled", "voided"]:
        for column in sorted(columns[role], key=lambda each: values.fold(each.name)):
            marked = _says(column, CANCELLED) if role == "status" else _flagged(column)
            is_silent, is_refund = values.matches(column, ""), _says(column, REFUNDED)
            # Where sales have no status at all, a refund's speaks only of its own line.
            marked |= is_refund & (~is_silent & ~is_refund & ~marked).any()
            mark = CANCELS_LINE if role == "voided" else CANCELS_ORDER
            found.append(np.select([marked, is_silent], [mark, SILENT], STANDS).astype(np.int8))
    return found


def cancellations(said: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
    """A mark covers its whole order, unless other lines of that order say otherwise."""
    cancelled = np.zeros(len(rows), bool)
    for column in said:
        whole = np.zeros(rows.max(initial=0) + 2, bool)
        whole[rows[column == CANCELS_ORDER]] = True
        whole[rows[column == STANDS]] = False
        cancelled |= whole[rows] | (column == CANCELS_ORDER) | (column == CANCELS_LINE)
    return cancelled


def units(columns: Columns, standing: np.ndarray, options: Options) -> list[np.ndarray]:
    """How much each line buys, below zero for a refund, in each way that its number can be read.

    `standing` is the lines that have an item and are not cancelled. Only they must make sense.
    """
    readings = [np.ones(len(standing))]
    for column in columns["quantity"]:
        readings = quantities(column, standing, options.decimal)
    for column in columns["returns"]:
        back = returned(column, readings[0], options.decimal)
        readings = [np.where(each > 0, each - back, each) for each in readings]
    is_refund = _refunded(columns, len(standing))
    sales = standing & (readings[0] > 0) & ~is_refund
    signed = _signed(columns, sales, options.decimal)
    if options.names_money and (sales & (signed[0].money < 0)).any():  # Money nets refunds out.
        is_price = options.price or bare(signed[0].column.name).endswith("price")
        each = readings[0] if is_price else np.sign(readings[0])
        money = np.where(abs(signed[0].money) > 0, signed[0].money, 1e-6)
        readings = [np.where(each < 0, -abs(each * money), each * money)]
    is_refund |= _disguised(columns, signed, sales & (readings[0] > 0))
    return [np.where(is_refund, -abs(each), each) if is_refund.any() else each for each in readings]


def returned(column: pd.Series, units: np.ndarray, decimal: str | None) -> np.ndarray:
    """How many of each line's units came back. A plain yes means all of them."""
    back = abs(values.money(column, decimal)[0])
    if (unread := np.isnan(back)).any():
        words = column[unread].astype(object)
        if (bad := values.matches(words, r".*[1-9].*")).any():
            found = f"{column.name!r} should hold numbers, but {values.first_cell(words, bad)}."
            raise BasketError(f"{found} Mend it, or give ", Option("status", False), ".")
        back[unread] = _flagged(words) * abs(units[unread])
    return back


class Signed(NamedTuple):
    column: pd.Series
    money: np.ndarray


def _signed(columns: Columns, sales: np.ndarray, decimal: str | None) -> list[Signed]:
    """The columns that may be amounts or quantities. A discount's has nothing above zero."""
    known = [Signed(each, values.money(each, decimal)[0]) for each in columns["amount"]]
    for column, money in known:
        unread = column[sales & np.isnan(money)].astype(object)
        if (bad := ~values.matches(unread, rf".*\d.*|free|\W*|{values.MISSING}")).any():
            found = f"{column.name!r} should hold money, but {values.first_cell(unread, bad)}."
            raise BasketError(f"{found} Mend it, or give ", Option("amount", False), ".")
    others = [Signed(each, values.money(each, decimal)[0]) for each in columns["numbers"]]
    return known + [each for each in others if (each.money > 0).any()]


def _disguised(columns: Columns, signed: list[Signed], sales: np.ndarray) -> np.ndarray:
    """Of the lines that pass for sales, those where a word and a minus sign agree on a refund."""
    minus = [(each.column, sales & (each.money < 0)) for each in signed]
    worded = _worded(columns)
    is_minus = sales & np.any([lines for _, lines in minus], axis=0)
    refunds = is_minus & np.any([lines for _, lines in worded], axis=0)
    for column in columns["described"] if is_minus.any() else []:  # A coupon is no refund.
        is_minus[is_minus] = ~values.matches(column[is_minus].astype(object), CHARGE.pattern)
    role = "amount" if columns["quantity"] else "quantity"
    _ask(role, [(column, lines & is_minus & ~refunds) for column, lines in minus], False)
    _ask_about_words(columns, worded, sales & ~refunds)
    return refunds


def _worded(columns: Columns) -> Signs:
    """In a column of unknown use, "Sales return" counts, and a whole sentence does not."""
    words, short = f"{CANCELLED}|{REFUNDED}", r"\S*( \S+){0,2}"
    return [(each, _says(each, words) & values.matches(each, short)) for each in columns["words"]]


def _ask_about_words(columns: Columns, worded: Signs, sales: np.ndarray) -> None:
    known = [each.name for role in STATUSES for each in columns[role]]
    _ask("status", [(column, lines & sales) for column, lines in worded], [*known, False][0])


def _ask(role: str, signs: Signs, otherwise: Any) -> None:
    if doubted := [(column, lines) for column, lines in signs if lines.any()]:
        raise BasketError(
            f"{doubted[0][0].name!r} suggests refunds: {values.first_cell(*doubted[0])}. Give ",
            Option(role, *(column.name for column, _ in doubted)),
            " to net them out, or ",
            Option(role, otherwise),
            " if they are sales.",
        )
