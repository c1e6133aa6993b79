"""Labels, amounts and dates, however they are spelled. Each distinct cell is looked at once."""

import json
import re
import unicodedata
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from basketlib._base.checks import check_choice
from basketlib._base.errors import BasketError, Option
from basketlib._base.labels import factorize

INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF])
DAY_MONTH = r"^(?:[A-Za-z]+,? )?(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d)\b"
YES = ["t", "true", "y", "yes", "x", "✓", "✔", "ja", "wahr", "oui", "vrai", "sí"]
NO = ["f", "false", "n", "no", "?", "-", "", "na", "nan", "nein", "falsch", "non", "faux"]
MISSING = r"|none|null|nan|nat|n/?a|#n/a|<na>|\\n|-"
ZONE = r"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?) ?(?:Z|[A-Z]{2,3}T|(?:UTC|GMT)?[+-]\d\d?:?\d*|UTC)$"
POINT_ZERO = re.compile(r"(?<![^\0])(\d+)\.0(?![^\0])")  # A blank in a column makes 7 into 7.0.
NUMBER = r"[+-]?((\d+|[1-9]\d{{0,2}}(\{0}\d{{3}})+)(\{1}\d*)?|\{1}\d+)(e[+-]?\d\d?)?"
CURRENCY = r"[a-z]{0,2}[$£€¥₹₩₽₺₪₫฿]|\b[a-z]{2,3}\.? | [a-z]{2,3}\.?$|zł|kč|руб\.?|[元円]"
TEXT = "string[pyarrow]"
# Hindi, Thai and others write vowels as marks, which a regular expression takes for no letters.
MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
LETTER = rf"(?:[^\W\d_]|[{MARKS}])"


def as_text(cell: Any) -> str:
    """A typed cell as it would stand in a CSV file."""
    if isinstance(cell, str):
        return cell
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return ""
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        return json.dumps(np.array([*cell], object).tolist(), ensure_ascii=False, default=_plain)
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _plain(part: Any) -> Any:
    return part.tolist() if isinstance(part, np.generic | np.ndarray) else as_text(part)


def tidy(cell: Any) -> str:
    text = as_text(cell)
    if not text.isascii():
        text = text.translate(INVISIBLE).encode(errors="replace").decode()  # Half an emoji is "?".
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


def fold(cell: Any) -> str:
    """Two labels are the same if they agree apart from letter case, spacing and a closing .0."""
    return _key(tidy(cell))


def _key(text: str) -> str:
    return _whole(unicodedata.normalize("NFKC", text).casefold())


def _whole(text: str) -> str:
    return POINT_ZERO.sub(r"\1", text) if ".0" in text else text


def tidy_all(cells: list) -> tuple[list[str], list[str]]:
    """`tidy` and `fold` for many cells. Joined up as one text, they go several times as fast."""
    texts = [cell if type(cell) is str else as_text(cell) for cell in cells]
    if (joined := "\0".join(texts)).count("\0") >= len(cells):
        joined = "\0".join([text.replace("\0", "") for text in texts])
    joined = tidy(joined).replace(" \0", "\0").replace("\0 ", "\0")
    return joined.split("\0")[: len(cells)], _key(joined).split("\0")[: len(cells)]


def distinct(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Codes and cells, such that `cells[codes]` is the column. A missing cell is blank text."""
    try:
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, cells = column.cat.codes.to_numpy(), column.cat.categories
        else:
            codes, cells = factorize(column)
    except (TypeError, NotImplementedError):
        raise BasketError(
            f"Column {column.name!r} holds lists. Use Baskets.from_lists(table[{column.name!r}])."
        ) from None
    if codes.min(initial=0) < 0:
        return np.where(codes < 0, len(cells), codes), pd.Index([*cells.tolist(), ""], dtype=object)
    return codes, cells


def _distinct_texts(column: pd.Series, dtype: Any) -> tuple[np.ndarray, pd.Series]:
    codes, cells = distinct(column)
    texts = cells if cells.inferred_type == "string" else [*map(as_text, cells)]
    return codes, pd.Series(texts, dtype=dtype)


def spellings(cells: pd.Index, counts: np.ndarray, keep_case: bool = False) -> list[Any]:
    """For each cell, the commonest spelling of its label, or None if it is blank.

    Labels are text, unless they were all stored as whole numbers.
    """
    listed = cells.tolist()
    if all(type(c) is int or c == "" or (type(c) is float and c.is_integer()) for c in listed):
        return [None if cell == "" else int(cell) for cell in listed]
    texts, keys = tidy_all(listed)
    if keep_case:
        return [text or None for text in _whole("\0".join(texts)).split("\0")[: len(texts)]]
    if len(set(keys)) == len(keys):
        return [text or None for text in texts]
    uses = dict.fromkeys(texts, 0)
    for text, count in zip(texts, counts.tolist(), strict=True):
        uses[text] += count
    best: dict[str, str] = {}
    for text, key in zip(texts, keys, strict=True):
        rival = best.setdefault(key, text)
        best[key] = min(text, rival, key=lambda t: (t != _whole(t), -uses[t], t.isupper(), t))
    return [best[key] or None for key in keys]


def labels(column: pd.Series, keep_case: bool = False) -> tuple[pd.Series, int]:
    """The column with one spelling for each label, and how many other spellings were merged."""
    codes, cells = distinct(column)
    if cells.dtype.kind == "i":  # Whole numbers have but one spelling.
        clean = pd.Categorical.from_codes(codes, cells, validate=False)
        return pd.Series(clean, column.index, name=column.name), 0
    spelled = spellings(cells, np.bincount(codes, minlength=len(cells)), keep_case)
    numbers, found = pd.factorize(np.array(spelled, object))
    merged = np.count_nonzero(numbers >= 0) - len(found)
    clean = pd.Categorical.from_codes(numbers[codes], pd.Index(found.tolist()), validate=False)
    return pd.Series(clean, column.index, name=column.name), int(merged)


def are_ticks(cells: Iterable[str]) -> bool:
    """Whether folded cells say nothing but yes and no."""
    return {*cells} <= {*YES, *NO, "0", "1"}


def matches(column: pd.Series, pattern: str) -> np.ndarray:
    """Whether each cell, folded, is wholly matched by the pattern."""
    codes, cells = distinct(column)
    test = re.compile(pattern).fullmatch
    return np.array([bool(test(key)) for key in tidy_all(cells.tolist())[1]], bool)[codes]


def first_cell(column: pd.Series, mask: np.ndarray) -> str:
    at = int(np.argmax(mask))
    return f"row {column.index[at]} has {as_text(column.iloc[at]).strip() or 'nothing':.60}"


def amounts(column: pd.Series, decimal: str | None, units: str = "[$£€¥]") -> list[np.ndarray]:
    """The column as numbers, NaN where there is none. If 1,000 could be 1 or 1000: both ways."""
    check_choice("decimal mark", decimal or ".", [".", ","])
    if column.dtype.kind in "biuf":
        return [column.to_numpy(float, na_value=np.nan)]
    codes, texts = _distinct_texts(column, TEXT)
    if not texts.str.fullmatch(r"-?[0-9.,]*").all():
        texts = pd.Series(tidy_all(texts.tolist())[1], dtype=TEXT)
        texts = texts.str.replace(r"^\((.+)\)$|^(.+)(?:-| cr)$", r"-\1\2", regex=True)
        texts = texts.mask(texts.str.contains(rf"\d ?(?:{units}|×) ?\d"), "")  # 2 for 5 is not 25.
        texts = texts.str.replace(rf"{units}|[ '’×]|^x|x$", "", regex=True)
        texts = texts.str.replace("[−–]", "-", regex=True)
    readings = []
    for point in decimal or ".,":
        thousands = "," if point == "." else "."
        number = NUMBER.format(thousands, point).replace(r"\d", "[0-9]")
        plain = texts.where(texts.str.fullmatch(number))
        plain = plain.str.replace(thousands, "").str.replace(point, ".").str.removeprefix("+")
        readings.append(plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan))
    if len(readings) == 2:  # A cell that reads in only one way settles the rest of the column.
        dot, comma = readings
        dot, comma = np.where(np.isnan(dot), comma, dot), np.where(np.isnan(comma), dot, comma)
        failures = [np.isnan(each).sum() for each in readings]
        tied = failures[0] == failures[1] and not np.array_equal(dot, comma, equal_nan=True)
        readings = [dot, comma] if tied else [comma if failures[1] < failures[0] else dot]
    return [each[codes] for each in readings]


def money(column: pd.Series, decimal: str | None) -> list[np.ndarray]:
    """The same for sums that may have a currency beside them, such as R$ 3,50 or 3 EUR."""
    return amounts(column, decimal, CURRENCY)


def ticks(column: pd.Series, decimal: str | None = None) -> np.ndarray:
    """A one-hot column as amounts: 1 for a yes, 0 for a no or a blank, and NaN for other words."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=0)
    codes, cells = distinct(column)
    words = ["1" if word in YES else "0" if word in NO else word for word in map(fold, cells)]
    if all(word.isascii() and word.isdecimal() for word in words):  # A table may have thousands.
        return np.array(words, float)[codes]
    return amounts(pd.Series(words, dtype=object), decimal)[0][codes]


def times(column: pd.Series, dayfirst: bool | None) -> pd.Series:
    """The column as times. Text is taken on the shop's own clock, and blank cells are NaT."""
    if column.dtype.kind == "M":
        return column
    codes, texts = _distinct_texts(column, str)
    texts = texts.str.strip().str.replace(ZONE, r"\1", regex=True)
    if texts.str.match(DAY_MONTH).any():
        texts = texts.str.replace(DAY_MONTH, _order(column, codes, texts, dayfirst), regex=True)
        texts = texts.str.replace(r"^([0-6]\d-)", r"20\1", regex=True)
        texts = texts.str.replace(r"^([7-9]\d-)", r"19\1", regex=True)
    parsed = _parsed(texts)
    if (bad := (parsed.isna() & (texts != "")).to_numpy()[codes]).any():
        raise BasketError(f"Column {column.name!r} must hold dates, but {first_cell(column, bad)}.")
    return pd.Series(parsed.to_numpy()[codes], column.index, name=column.name)


def _order(column: pd.Series, codes: np.ndarray, texts: pd.Series, dayfirst: bool | None) -> str:
    """Which of a date's three numbers are its year, month and day. Only the cells can say."""
    a, b, c = texts.str.extract(DAY_MONTH).astype(float).T.to_numpy()
    high_a, high_b = (a > 12).any(), (b > 12).any()
    # A log has more days than years. So 24-01-05 may start with its year, if that varies least.
    spare = len({*c[c >= 0]}) - len({*a[a >= 0]}) + texts.str.match(r"\d+-").any()
    may_be_year = high_a and not high_b and not (c > 31).any() and spare > 0
    is_unclear = may_be_year or (high_a == high_b and (abs(a - b) > 0).any())
    if dayfirst is None and is_unclear:
        raise BasketError(
            f"Column {column.name!r} could be day-first or {'year' if may_be_year else 'month'}-"
            f"first: {first_cell(column, (abs(a - b) > 0)[codes])}. Give ",
            Option("dayfirst", True, False),
            ".",
        )
    if high_a if dayfirst is None else dayfirst:
        return r"\3-\2-\1"
    return r"\1-\2-\3" if may_be_year else r"\3-\1-\2"


def _parsed(texts: pd.Series) -> pd.Series:
    if texts.str.fullmatch(r"([2-7]\d{4}(\.\d+)?)?").all():  # A spreadsheet's count of days.
        days = pd.to_numeric(texts, errors="coerce")
        return pd.to_datetime(days, unit="D", origin="1899-12-30").dt.round("s").dt.as_unit("us")
    if texts.str.fullmatch(r"(1\d{9})?").all():
        return pd.to_datetime(pd.to_numeric(texts, errors="coerce"), unit="s").dt.as_unit("us")
    # With no year, or no day, a parser would fill in the gaps from today's date.
    dates = texts.str.replace(r"\d+:[\d:.]+", "", regex=True)
    worded = dates.str.contains("[A-Za-z]{3}") & dates.str.contains(r"\d\D+\d|\d[A-Za-z]{3}\d")
    whole = texts.where(worded | dates.str.match(r"\d{8}|\d{4}(?:-\d\d$|\D+\d\d?\D+\d)"))
    parsed = pd.to_datetime(whole, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    # The rest are words, or have AM and PM. Year, day, month is nobody's order.
    rest = parsed.isna() & whole.str.contains(r"^(?:\d{4}\D+(?:0?\d|1[0-2])\D|\d{0,2}\D)", na=False)
    with warnings.catch_warnings(action="ignore"):
        parsed[rest] = pd.to_datetime(whole[rest], format="mixed", errors="coerce", utc=True)
    return parsed.dt.tz_localize(None)


def clock(column: pd.Series) -> np.ndarray:
    """Times of day, as the time since midnight. Anything else counts as midnight."""
    codes, cells = distinct(column)
    parts = pd.Series([*map(fold, cells)], dtype=str).str.extract(
        r"(?:^|[ t])([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?[\d.,:]* ?(?:([ap])\.? ?m?\b)?"
    )
    hours, minutes, seconds = parts[[0, 1, 2]].astype(float).fillna(0).to_numpy().T
    hours = np.where(parts[3].isna(), hours, hours % 12 + 12 * (parts[3] == "p").fillna(False))
    return (3600 * hours + 60 * minutes + seconds).astype("m8[s]")[codes]
