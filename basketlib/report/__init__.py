"""A summary for a shop manager: one page that needs no network and prints well, or a workbook."""

import secrets
from collections.abc import Iterable
from importlib import resources
from os import PathLike
from pathlib import Path

import jinja2
import numpy as np

from basketlib._base.checks import check_result
from basketlib._base.errors import BasketError
from basketlib._base.export import replacing, write_csv, write_workbook
from basketlib.applications.summary import Summary, outline
from basketlib.catalogue.branches import brackets
from basketlib.dendrogram import Dendrogram
from basketlib.reading.suspects import outsize
from basketlib.report.tables import TABLES, sheets, tables

TITLE = "What sells together"
MOST_ROWS = 5000
MOST_GROUPS = 24
MOST_CARDS = 3


def page(summary: Summary, title: str = TITLE) -> str:
    """The report as HTML."""
    check_result("summarise", summary, Summary)
    source = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    engine = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    engine.filters.update(n="{:,.0f}".format, percent=_percent, money=_money, leading=_leading)
    baskets, tree, shown = summary.baskets, summary.tree, summary.clusters[:MOST_GROUPS]
    times = baskets.times
    return engine.from_string(source).render(
        title=title,
        summary=summary,
        rules=summary.rules[:MOST_ROWS].to_dict("records"),
        items=summary.items[:MOST_ROWS].reset_index().to_dict("records"),
        substitutes=summary.substitutes[:MOST_ROWS].to_dict("records"),
        differences=summary.differences[:MOST_ROWS].to_dict("records"),
        parts={part["first"]: part for part in summary.parts.to_dict("records")},
        groups=shown.to_dict("records"),
        counts=summary.ordinary.item_counts(),
        codes={} if baskets.skus is None else baskets.skus.to_dict(),
        set_aside=summary.set_aside.value_counts().to_dict(),
        outsize=outsize(baskets.sizes),
        account=baskets.account.sections() if baskets.account else {},
        dates=None if times is None or times.isna().all() else (times.min(), times.max()),
        picture=_picture(outline(tree, shown)) if tree and len(shown) > 1 else None,
        most_rows=MOST_ROWS,
        nonce=secrets.token_hex(),  # Only the page's own script may run.
    )


def write(summary: Summary, path: str | PathLike, *, csv: bool = False, title: str = TITLE) -> None:
    """Save the page as NAME.html, or a workbook as NAME.xlsx.

    With `csv`, the tables go beside it, as NAME-items.csv and so on.
    """
    check_result("summarise", summary, Summary)
    check_format(path)
    is_workbook = Path(path).suffix.lower() == ".xlsx"
    with replacing(path, None) as file:
        if is_workbook:
            write_workbook(sheets(summary), file)
        else:
            file.write(page(summary, title).encode())
        for name, table in tables(summary).items() if csv else []:
            write_csv([table], table_paths(path)[name])


def check_format(path: str | PathLike) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm", ".xlsx"):
        raise BasketError(
            f"Cannot write {path}: end the name in .html for a page, or .xlsx for a workbook. "
            "For a PDF, print the page from a browser."
        )


def table_paths(path: str | PathLike) -> dict[str, Path]:
    report = Path(path)
    return {name: report.with_name(f"{report.stem}-{name}.csv") for name in TABLES}


def _leading(rows: Iterable[dict], *columns: str) -> list[dict]:
    """The first few rows that have no item in common."""
    chosen: list[dict] = []
    seen: set = set()
    for row in rows:
        cells = [row[column] for column in columns]
        items = {item for cell in cells for item in (cell if isinstance(cell, tuple) else [cell])}
        if len(chosen) < MOST_CARDS and seen.isdisjoint(items):
            chosen.append(row)
            seen |= items
    return chosen


def _percent(share: float) -> str:
    if 0 < share < 0.001:
        return "under 0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.995 <= share < 1 else f"{share:.0%}"


def _money(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 100 else f"{amount:,.2f}"


def _picture(tree: Dendrogram) -> dict:
    """The names from the top down, and lines whose heights fill a width of 100."""
    corners, (low, high) = brackets(tree), tree.heights[[0, -1]]
    start = low - 0.1 * (high - low) - 0.001
    corners[:, :, 0] = np.interp(corners[:, :, 0], [start, high], [0, 99])
    return {"names": tree.items[tree.leaf_order], "lines": corners.round(3).reshape(-1, 8).tolist()}
