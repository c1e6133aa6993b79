"""A widget to read a file of one's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise, zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import ipywidgets as w
import pandas as pd

from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Message, Option, unknown, worded
from basketlib._base.labels import as_list
from basketlib.baskets import Baskets
from basketlib.reading.layouts import LAYOUTS
from basketlib.reading.reader import first_rows, read_baskets
from basketlib.widgets.answers import Menu, Tick, Ticks, Typed
from basketlib.widgets.live import Panel, table, text
from basketlib.widgets.sending import UploadButton

# A basket may take three columns to name, so it has three menus.
BASKET = ["basket", "basket 2", "basket 3"]
COLUMNS = "item quantity time customer amount price status names categories keep".split()  # noqa: SIM905
# These options decide what the rows and columns are.
OPENING = ["header", "separator", "encoding", "sheet"]
# The other controls stay out of sight until they are needed.
EVERYDAY = ["item", "basket", "quantity", "time", "customer", "drop_suspects"]
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gbk", "big5", "shift_jis", "euc_kr"]
MOST_COLUMNS, MOST_LETTERS = 30, 40


def reader_controls() -> dict[str, Any]:
    """A control for each option of `read_baskets`."""
    return {
        "item": Menu("Item"),
        "basket": Menu("Basket"),
        "basket 2": Menu("and", {None: "nothing else"}),
        "basket 3": Menu("and", {None: "nothing else"}),
        "quantity": Menu("Quantity", {False: "none"}),
        "time": Menu("Date", {False: "none"}),
        "customer": Menu("Customer", {False: "none"}),
        "drop_suspects": Tick("Drop suspects"),
        "amount": Menu("Amount", {False: "none"}),
        "price": Menu("Unit price", {False: "none"}),
        "status": Menu("Status", {False: "none"}),
        "names": Menu("Names", {None: "none"}),
        "categories": Menu("Categories", {False: "none"}),
        "keep": Menu("Keep", {None: "none"}),
        "layout": Menu("Layout", {name: name for name in LAYOUTS}),
        "header": Menu("Header", {True: "yes", False: "no"}),
        "dayfirst": Menu("Date order", {True: "day first", False: "month first"}),
        "decimal": Menu("Decimal mark", {".": "point", ",": "comma"}),
        "separator": Typed("Separator", SEPARATORS),
        "encoding": Typed("Encoding", {name: name for name in ENCODINGS}),
        "sheet": Ticks("Sheets"),
        "exclude": Ticks("Leave out"),
    }


class FileReader(Panel):
    """`baskets` is whatever the controls now describe."""

    def __init__(self, sample: Any, options: dict[str, Any]) -> None:
        self._source = sample
        self._result: Baskets | BasketError = BasketError("Upload a file first.")
        self._opened_with: dict[str, Any] | None = None
        self._needed = set(EVERYDAY)
        self._is_adjusting = False
        self.upload = UploadButton(self._take_file, self._drop_file)
        self.show_all = Tick("All controls")
        self.rows = w.HTML()  # Not in the readout, which is saved: rows may name customers.
        self._busy = w.HTML(layout={"width": "70px"})
        controls = reader_controls()
        for name, value in spread(options, list(controls)).items():
            controls[name].answer = value
        row = [self.upload, *controls.values()]
        # Before the rarer controls, so that it stays under the pointer when they appear.
        row.insert(row.index(controls["drop_suspects"]) + 1, w.Box([self.show_all, self._busy]))
        super().__init__(self._read, controls, row=row)
        self.children += (self.rows,)
        self.show_all.observe(self._show_controls, "value")

    @property
    def baskets(self) -> Baskets:
        if isinstance(self._result, BasketError):
            raise BasketError(worded(self._result.message, self._say))
        return self._result

    def refresh(self, _change: Any = None) -> None:
        if not self._is_adjusting:
            with self._adjusting():
                super().refresh()

    @contextmanager
    def _adjusting(self) -> Iterator[None]:
        """While the panel moves its own controls, that is no reason to read the file again."""
        self._is_adjusting = True
        try:
            yield
        finally:
            self._is_adjusting = False
            self._busy.value = ""

    def _drop_file(self, reason: BasketError) -> None:
        """Nothing of the old file stays: not its baskets, its rows, or the answers about it."""
        if self._source is not None:
            with self._adjusting():
                for control in self.controls.values():
                    control.answer = None
                    control.forget()
        self._source, self._result, self._opened_with = None, reason, None
        self._needed, self.rows.value = set(EVERYDAY), ""
        self.refresh()

    def _take_file(self, file: dict[str, Any]) -> None:
        self._drop_file(BasketError(f"{file['name']} is being read."))
        self._source = file
        self.refresh()

    def _options(self) -> dict[str, Any]:
        """The arguments for `read_baskets`."""
        answers = {name: control.answer for name, control in self.controls.items()}
        options = {name: answer for name, answer in answers.items() if answer is not None}
        if key := [options.pop(name) for name in BASKET if name in options]:
            options["basket"] = key
        for name in ("basket", "sheet"):
            if len(options.get(name, [])) == 1:
                options[name] = options[name][0]
        return options

    def _read(self, **_values: Any) -> str:
        if self._source is not None:
            self._busy.value = "<i>Reading…</i>"
            self._result = BasketError("The reading was cut short. Change a control to try again.")
            options = self._options()
            self._open({name: options[name] for name in OPENING if name in options})
            try:
                self._result = read_baskets(self._source, **options)
            except BasketError as error:
                self._result = BasketError(error.message)  # Its traceback would hold the file.
            self._busy.value = ""
        if isinstance(self._result, BasketError):
            self._heed([self._result.message])
            return f'<span role="alert">{text(worded(self._result.message, self._say))}</span>'
        account = self._result.account or Account()
        self._heed([line for lines in account.sections().values() for line in lines])
        sections = account.worded(self._say).sections().items()
        return "".join(f"<div><b>{name}.</b> {text(' '.join(s))}</div>" for name, s in sections)

    def _open(self, options: dict[str, Any]) -> None:
        """Show the first rows and offer their columns, unless they are as they were."""
        if options == self._opened_with:
            return
        try:
            rows = first_rows(self._source, **options)
        except BasketError:  # Reading will fail too, and say why.
            rows = pd.DataFrame()
        self._opened_with, self.rows.value = options, preview(rows)
        for name in BASKET + COLUMNS:
            self.controls[name].forget(instead=rows.columns)

    def _heed(self, lines: list[str]) -> None:
        """Bring out the controls that these lines name, with the values that they suggest."""
        for option in Message(*lines).parts:
            if not isinstance(option, Option) or option.name not in self.controls:
                continue
            choices = [as_list(value) for value in option.values]
            names = BASKET if option.name == "basket" else [option.name]
            for name in names:
                self.controls[name].offer(v for each in choices for v in each if v is not ...)
            self._needed.update(names[: max([1, *map(len, choices)])])
        self._show_controls()

    def _show_controls(self, _change: Any = None) -> None:
        answered = {name for name, control in self.controls.items() if control.answer is not None}
        self._needed |= answered
        self._needed |= {after for name, after in pairwise(BASKET) if name in answered}
        for name, control in self.controls.items():
            control.layout.display = None if self.show_all.value or name in self._needed else "none"

    def _say(self, option: Option) -> str:
        """An option in the words of its control."""
        if (control := self.controls.get(option.name)) is None:
            return str(option)
        if not option.values:
            return control.description
        if isinstance(control, Tick):
            return f"{control.description} {'a' if True in option.values else 'no'} tick"
        choices = [
            " and ".join(f"“{control.words(each)}”" for each in as_list(value))
            for value in option.values
            if ... not in as_list(value)
        ]
        if choices and isinstance(control, Ticks):
            return f"{control.description} a tick at {', or '.join(choices)}"
        return f"{control.description} the value {' or '.join(choices) or 'that fits'}"


def spread(options: dict[str, Any], controls: list[str]) -> dict[str, Any]:
    """Options of `read_baskets` as answers for the controls. What none can hold is refused."""
    known = [name for name in controls if name not in BASKET[1:]]
    for name, value in options.items():
        if name not in known:
            raise unknown("option", name, known)
        is_single = value is None or isinstance(value, str | int | PathLike)
        if not is_single and name not in ("basket", "sheet", "exclude"):
            raise BasketError(
                f"In file_reader, {name} takes one name or value, not a {type(value).__name__}."
            )
    key = [] if options.get("basket") is None else as_list(options["basket"])
    if len(key) > len(BASKET):
        raise BasketError(f"In file_reader, basket takes up to {len(BASKET)} columns.")
    return options | dict(zip_longest(BASKET, key))


def preview(rows: pd.DataFrame) -> str:
    """The first rows as a small table, which scrolls sideways if it must."""
    if rows.columns.empty:
        return ""

    def cut(cell: Any) -> str:
        words = "" if pd.isna(cell) else str(cell)
        return words if len(words) <= MOST_LETTERS else words[:MOST_LETTERS] + "…"

    shown = rows.iloc[:, :MOST_COLUMNS].map(cut).rename(columns=cut)
    n_columns = len(rows.columns)
    note = f", in {MOST_COLUMNS} of its {n_columns:,} columns" if n_columns > MOST_COLUMNS else ""
    return f'<div class="basketlib-rows"><b>The first rows{note}</b>{table(shown)}</div>'


def file_reader(sample: Any = None, **options: Any) -> FileReader:
    """Upload a file, answer the reader's questions, and read the account.

    It can start on a sample file. The options are those of `read_baskets`, and set the controls for
    the sample or, if there is none, for the first upload.
    """
    if hasattr(sample, "read"):  # An open file can be read only once.
        content = sample.read()
        sample = {
            "name": Path(str(getattr(sample, "name", "the file"))).name,
            "content": content.encode() if isinstance(content, str) else content,
        }
    return FileReader(sample, options)
