"""Which lines are cancelled or refunds. A sure sign is acted on, and a doubtful one asked about."""

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.errors import BasketError, Option
from basketlib._base.tables import quantities
from basketlib.reading.cells import KINDS
from basketlib.reading.options import Options
from basketlib.reading.suspects import CHARGE

Columns = dict[str, list[pd.Series]]  # The columns that have each role.

CANCELLED = (
    r"cancell?(ed|ation)|void(ed)?|failed|declined|rejected|expired|storn(o|iert)|annul[éel]\w*"
    r"|anulad[oa]|cancelad[oa]|geannuleerd|batal|已?取消|отмен\w+"
)
REFUNDED = (
    r"refund(ed)?|return(ed)?|chargeback|reversed|credit note|retur|retoure?|rembours\w+"
    r"|devoluci[oó]n|reembols\w+|erstattet|已?退[款货]|返品|возврат"
)
NEGATIVE = r"\s*(\D{0,4}[-−(]\D{0,4}[0.,]*[1-9].*|.*[1-9].*-\s*)"

# What a status column says of a line.
SILENT, CANCELS_ORDER, CANCELS_LINE, STANDS = range(4)


def _says(column: pd.Series, words: str) -> np.ndarray:
    """Such a word anywhere in a status, as in "Cancelled by customer", but not "not refunded"."""
    return values.matches(column, rf"(?!.*\b(no[nt]?\b|part))(.*[\W_])?({words})([\W_].*)?")


def _flagged(column: pd.Series) -> np.ndarray:
    """A column such as "cancelled" holds yes and no, or the date on which it happened."""
    yes = "|".join([*values.YES, "1", KINDS["date"].pattern, r"\d{10}", CANCELLED, REFUNDED])
    flagged = values.matches(column, yes)
    if (bad := ~flagged & ~values.matches(column, rf"no?|f(alse)?|[0.,]+|{values.MISSING}")).any():
        found = f"{column.name!r} should hold yes and no, but {values.first_cell(column, bad)}."
        raise BasketError(f"{found} Mend it, or give ", Option("status", False), ".")
    return flagged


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
    if options.amount and not columns["quantity"]:  # With no quantity, money nets a refund out.
        money = values.amounts(columns["amount"][0], options.decimal)[0]
        readings = [np.where(abs(money) > 0, money, 1e-6)]
    is_refund = np.zeros(len(standing), bool)
    for column in columns["status"]:
        is_refund |= _says(column, REFUNDED)
    for column in columns["refunded"]:
        is_refund |= _flagged(column)
    is_refund |= _disguised(columns, standing & (readings[0] > 0) & ~is_refund, options)
    return [np.where(is_refund, -abs(each), each) if is_refund.any() else each for each in readings]


def _disguised(columns: Columns, sales: np.ndarray, options: Options) -> np.ndarray:
    """Of the lines that pass for sales, those where a word and a minus sign agree on a refund."""
    undone = f"({CANCELLED}|{REFUNDED})( (by|to) .*)?"
    worded = [(each, sales & values.matches(each, undone)) for each in columns["words"]]
    for column in columns["amount"]:
        if (bad := sales & ~values.matches(column, rf".*\d.*|free|{values.MISSING}")).any():
            found = f"{column.name!r} should hold money, but {values.first_cell(column, bad)}."
            raise BasketError(f"{found} Mend it, or give ", Option("amount", False), ".")
    signed = [(each, _negative(each)) for each in columns["amount"]]
    for column in columns["numbers"]:  # One with nothing above zero is a discount, or the like.
        if (below := _negative(column)).any() and not values.matches(
            column[~below], r"[\D0]*"
        ).all():
            signed.append((column, below))
    is_minus = sales & np.any([below for _, below in signed], axis=0)
    refunds = is_minus & np.any([said for _, said in worded], axis=0)
    if options.amount:
        refunds |= sales & signed[0][1]
    for column in columns["described"] if is_minus.any() else []:  # A coupon is no refund.
        is_minus &= ~values.matches(column, CHARGE.pattern)

    if doubted := [(each, below) for each, below in signed if (below & is_minus & ~refunds).any()]:
        role = "amount" if columns["quantity"] else "quantity"
        raise _ask(role, [(each, below & is_minus) for each, below in doubted])
    if doubted := [(each, said & ~refunds) for each, said in worded if (said & ~refunds).any()]:
        raise _ask("status", doubted)
    return refunds


def _negative(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=0) < 0
    return values.matches(column, NEGATIVE)


def _ask(role: str, doubted: list[tuple[pd.Series, np.ndarray]]) -> BasketError:
    column, lines = doubted[0]
    return BasketError(
        f"{column.name!r} suggests refunds: {values.first_cell(column, lines)}. Give ",
        Option(role, *(each.name for each, _ in doubted)),
        " to net them out, or ",
        Option(role, False),
        " if they are sales.",
    )
