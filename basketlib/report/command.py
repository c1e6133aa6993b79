"""The `basketlib` command."""

import argparse
import atexit
import gc
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import basketlib as bl
from basketlib._base.errors import Option, worded
from basketlib._base.labels import as_list
from basketlib.applications.parts import TIMES
from basketlib.reading.columns import is_column
from basketlib.reading.layouts import LAYOUTS

YES_NO = argparse.BooleanOptionalAction
OPTIONAL_COLUMNS = {
    "quantity": "how many were bought; negative for a refund",
    "amount": "what the line came to; negative for a refund",
    "price": "what one unit cost, if there is no amount",
    "status": "the column that says refunded, failed or cancelled",
    "time": "the date",
    "customer": "who bought each basket",
}
THRESHOLDS = {
    "min_count": (int, "the baskets that a rule needs (default: from the data, at least 5)"),
    "min_support": (float, "or that share of the baskets, such as 0.01"),
    "min_confidence": (float, "how often a rule must hold (default: 0.1)"),
    "max_len": (int, "the most items in a rule (default: 3)"),
    "alpha": (float, "the chance of even one false rule, or false difference (default: 0.05)"),
}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="basketlib", description="Market basket analysis.")
    report = top.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "report",
        help="turn a till export into a one-page report",
        description="Turn a till export into a one-page report. Most files need no options.",
    )
    for each in (top, report):
        each.add_argument("--version", action="version", version=f"basketlib {bl.__version__}")
    source = report.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", help="CSV, Excel, Parquet and others; may be zipped")
    source.add_argument("--demo", action="store_true", help="use a simulated shop instead")
    add = report.add_argument
    add(
        "-o",
        "--output",
        default="report.html",
        help="NAME.html or NAME.xlsx (default: report.html)",
    )
    add("--csv", action="store_true", help="also write the tables, as CSV files beside it")
    add("-q", "--quiet", action="store_true", help="print nothing but errors")
    add = report.add_argument_group("what to look for").add_argument
    add("--by", help="compare the baskets by hour, by weekday, or by a column such as the shop")
    for name, (kind, what) in THRESHOLDS.items():
        add(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=what)
    add = report.add_argument_group("columns").add_argument
    add("--basket", action="append", help="the basket's column; repeat it if there are several")
    add("--item", help="the item's column")
    for name, what in OPTIONAL_COLUMNS.items():
        add(f"--{name}", metavar="COLUMN", help=what)
        add(f"--no-{name}", dest=name, action="store_const", const=False, help="ignore it")
    add("--names", help="a column, or a second file, with the items' names")
    add("--categories", help="a column, or a second file, with the items' categories")
    add = report.add_argument_group("what to leave out").add_argument
    add("--exclude", action="append", default=[], metavar="ITEM", help="repeat it for several")
    add("--drop-suspects", action="store_true", help="placeholders, postage and outsize baskets")
    add = report.add_argument_group("for a file that is ambiguous").add_argument
    add("--layout", choices=LAYOUTS, help="a line per item, a list per basket, a column per item")
    add("--dayfirst", action=YES_NO, help="whether 01/02 is the first of February")
    add("--header", action=YES_NO, help="whether there is a row of column names")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--separator", help="the character between cells")
    add("--encoding", help="if names come out garbled: cp1251, for instance")
    add("--sheet", action="append", help="the sheet of a workbook; repeat it for several")
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    atexit.register(gc.freeze)  # Or Python would end by sweeping up Numba and pandas, slowly.
    try:
        run(**vars(parser().parse_args(arguments)))
    except (bl.BasketError, OSError) as error:
        message = error.message if isinstance(error, bl.BasketError) else str(error)
        print(f"basketlib: {worded(message, as_flag)}", file=sys.stderr)
        return 1
    except MemoryError:
        print("basketlib: there is not enough memory for this file.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def run(file: str | None, demo: bool, output: str, csv: bool, quiet: bool, **options: Any) -> None:
    def say(text: object) -> None:
        if not quiet:
            print(text, file=sys.stderr, flush=True)

    tables = [options[name] for name in ("names", "categories") if not is_column(options[name])]
    check_output(Path(output), csv, [Path(each) for each in (file, *tables) if each])
    by, given = options.pop("by"), {name: options.pop(name) for name in THRESHOLDS}
    thresholds = {name: value for name, value in given.items() if value is not None}
    options["keep"] = [] if by in (None, *TIMES) else [by]
    if demo and by:
        raise bl.BasketError("The simulated shop has no dates or columns. Leave out --by.")
    if demo:
        baskets = bl.simulate()[0]
    else:
        say("Reading...")
        baskets = bl.read_baskets(file, **options)
        baskets = replace(baskets, account=baskets.account and baskets.account.worded(as_flag))
        say(baskets.account)
    say("Finding rules and groups...")
    summary = bl.summarise(baskets, by=by, **thresholds)
    title = f"{bl.report.TITLE} in a simulated shop" if demo else bl.report.TITLE
    bl.report.write(summary, output, csv=csv, title=title)
    say(f"Wrote {output}: {summary}.")


def check_output(page: Path, csv: bool, inputs: list[Path]) -> None:
    bl.report.check_format(page)
    if page.is_dir() or not page.parent.is_dir():
        raise bl.BasketError(f"Cannot write {page}: name a file, in a folder that exists.")
    for path in [page, *(bl.report.table_paths(page).values() if csv else [])]:
        if any(path.exists() and each.exists() and path.samefile(each) for each in inputs):
            raise bl.BasketError(f"{path} is an input, and would be overwritten. Change -o.")


def as_flag(option: Option) -> str:
    """An option as it is typed in a terminal, or in Python if the command does not have it."""
    if option.name == "keep":
        option = Option("by", *option.values)
    if option.name not in vars(parser().parse_args(["report", "--demo"])):
        return f"{option} (in Python)"
    name = option.name.replace("_", "-")

    def typed(value: Any) -> str:
        if isinstance(value, bool):
            return f"--{name}" if value else f"--no-{name}"
        words = ["..."] if value is ... else map(str, as_list(value))
        return " ".join(f"--{name} {shlex.quote(word)}" for word in words)

    return " or ".join(map(typed, option.values)) or f"--{name}"
