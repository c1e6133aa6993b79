"""Rows of cells, whether they come from text, a workbook or a typed table."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from basketlib._base.errors import BasketError, listing
from basketlib._base.progress import spans
from basketlib._base.tables import as_frame
from basketlib._base.values import as_text
from basketlib.reading.cells import Row

MAX_BYTES = 1_000_000_000
MAX_LINE = 1_000_000
HEAD = 200
FOOTER = r"(?is).*(total|sum\b|\d rows?\)|```).*|\w+:? [^\0,]+ [^\0]*"


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise BasketError(
            f"The limit is {MAX_BYTES:,} bytes, unpacked. Split the file into a folder of smaller "
            "ones, and use PartitionedBaskets."
        )


class Sheet:
    """Rows of text, numbered from 1 as a spreadsheet numbers them."""

    holds_lists = False  # Whether the format itself says that each row is a basket.
    header_lines = 1  # How many of the file's lines a header takes.
    wrapped = 0  # How many only carry on a cell from the line above.

    def __init__(self, cells: list[Row], holds_lists: bool = False) -> None:
        self._cells, self.holds_lists = cells, holds_lists
        self.head, self.n_lines = cells[:HEAD], len(cells)

    def rows(self) -> Iterator[Row]:
        return iter(self._cells)

    def columns(self, skip: int, width: int, wanted: list[int]) -> pd.DataFrame:
        """The wanted columns of a table of this width that starts after `skip` rows."""
        cells, lengths = [], Counter[int]()
        usual = [row for row in self.head[skip:] if "".join(row).strip()]
        # A stray separator may push nothing but a blank cell past the last column.
        may_hide = not all("".join(row[width - 1 : width]).strip() for row in usual)
        widest = max(width, np.median([len(row) for row in usual] or 0))
        for number, row in enumerate(islice(self.rows(), skip, None), skip + 1):
            if "".join(row[width:]).strip() or (may_hide and len(row) > widest and any(row)):
                raise BasketError(
                    f"Row {number:,} has {len(row)} cells, but the table has {width} columns: "
                    f"{listing(row)}. Put quotes round any name that holds the separator."
                )
            lengths[len(row)] += any(row)
            cells.append([row[i] if i < len(row) else "" for i in wanted])
        self.check_even(skip, +lengths)
        return pd.DataFrame(cells, range(skip + 1, skip + 1 + len(cells)), wanted, dtype=object)

    def check_even(self, skip: int, lengths: Counter[int]) -> None:
        """Some programs leave out the empty cells at a row's end, so short rows may be sound.

        They are not if there is only one, or if they come in pairs that each make a whole row.
        """
        if len(lengths) < 2 or lengths.total() < 4:
            return
        usual = max(lengths, key=lengths.__getitem__)
        rows = enumerate(islice(self.rows(), skip, None), skip + 1)
        uneven = ((n, row) for n, row in rows if any(row) and len(row) != usual)
        odd = list(islice(((n, row) for n, row in uneven if not _is_footer(row)), 10))
        if len(odd) == 1:
            found = f"Row {odd[0][0]:,} has {len(odd[0][1])} cells, and every other has {usual}"
            raise BasketError(f"{found}: {listing(odd[0][1])}. Mend it, or delete it.")
        pairs = zip(odd[::2], odd[1::2], strict=False)
        if odd and all(n + 1 == m and _are_halves(a, b, usual) for (n, a), (m, b) in pairs):
            raise BasketError(
                f"Row {odd[0][0]:,} seems to break off within a cell, and go on in the next row: "
                f"{listing(odd[0][1])}. Put quotes round any cell that holds a line break."
            )


def _are_halves(first: Row, second: Row, width: int) -> bool:
    """Whether two rows share a cell: they have one too many, or a quote closes in the second."""
    return len(first + second) == width + 1 or second[0].endswith('"')


def _is_footer(row: Row) -> bool:
    return bool(re.fullmatch(FOOTER, "\0".join(row)))


class TableSheet(Sheet):
    """A table whose columns have names and types already."""

    def __init__(self, table: pd.DataFrame, header_lines: int = 0) -> None:
        self._table, self.head = table, list(self._rows_of(table.iloc[:HEAD]))
        self.header_lines, self.n_lines = header_lines, header_lines + len(table)

    def rows(self) -> Iterator[Row]:
        return self._rows_of(self._part(list(range(self._table.shape[1]))))

    def _rows_of(self, table: pd.DataFrame) -> Iterator[Row]:
        yield list(map(str, table.columns))
        for row in table.itertuples(index=False):
            yield list(map(as_text, row))

    def _part(self, wanted: list[int]) -> pd.DataFrame:
        return self._table.iloc[:, wanted]

    def columns(self, skip: int, width: int, wanted: list[int]) -> pd.DataFrame:
        frame = self._part(wanted).set_axis(wanted, axis=1)
        for i in wanted:
            if not all(map(pd.api.types.is_scalar, frame[i].iloc[:HEAD])):
                frame[i] = [as_text(cell) for cell in frame[i]]
        return frame.set_axis(range(2, len(frame) + 2)).iloc[max(skip - 1, 0) :]


class ParquetSheet(TableSheet):
    """A Parquet file, or some of its row groups. Only the columns that are wanted are read."""

    def __init__(self, source: Any, groups: range | None = None) -> None:
        import pyarrow as pa

        with _parquet(source) as file:
            self._source, self._groups = source, groups or range(file.num_row_groups)
            first = islice(file.iter_batches(HEAD, self._groups), 1)
            super().__init__(as_frame(pa.Table.from_batches(list(first), file.schema_arrow)))
            self.n_lines = sum(file.metadata.row_group(i).num_rows for i in self._groups)

    @staticmethod
    def stretches(source: Any, lines: int) -> list[range]:
        """The file's row groups, in runs of about so many lines."""
        with _parquet(source) as file:
            sizes = [file.metadata.row_group(i).num_rows for i in range(file.num_row_groups)]
        return [range(*ends) for ends in spans(np.array(sizes, int), lines)]

    def _part(self, wanted: list[int]) -> pd.DataFrame:
        check_size(8 * self.n_lines * min(len(wanted), 4))
        with _parquet(self._source) as file:
            names = list(self._table.columns[wanted])
            table = file.read_row_groups(self._groups, names)
        if table.column_names != names or len(table) != self.n_lines:
            raise BasketError("This Parquet file is damaged, or has two columns of one name.")
        return as_frame(table)


@contextmanager
def _parquet(source: Any) -> Iterator[Any]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(pa.py_buffer(source) if isinstance(source, bytes) else source) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise BasketError(f"This is not a readable Parquet file: {error}") from None


class TextSheet(Sheet):
    """CSV and its kin, in UTF-8. The head is read leniently, since the separator may be wrong."""

    def __init__(self, data: bytes, separator: str, n_lines: int) -> None:
        self._data, self._separator, self.n_lines = data, separator, n_lines
        self.head, self.holds_lists = [], separator == " "
        with suppress(csv.Error):
            self.head.extend(islice(self._reader(self._text()), HEAD))

    def _text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8", newline="")

    def _reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=strict)

    @cached_property
    def _lines(self) -> list[str]:
        return self._text().readlines()

    def rows(self) -> Iterator[Row]:
        """Every row, or an error at the line where the rows and the file's lines part."""
        # A quote that is open on the last line shows itself by swallowing one more.
        reader, done, self.wrapped = self._reader(chain(self._text(), ["\n"])), 0, 0
        try:
            for row in reader:
                if reader.line_num > done + 1 or "".join(row).count('"') % 2:
                    self._check_wrapped(row, self._lines[done : reader.line_num])
                    self.wrapped += reader.line_num - done - 1
                if (done := reader.line_num) <= self.n_lines:
                    yield row
        except csv.Error:
            line = self._lines[done].strip()
            raise BasketError(
                f"A quote seems to be left open on line {done + 1:,}: {line:.80}"
            ) from None

    def _check_wrapped(self, row: Row, lines: list[str]) -> None:
        """A cell may take several lines, if its quote closes and those lines are not rows."""
        next(self._reader(lines, strict=True))
        inside = "".join(cell for cell in row if "\n" in cell or "\r" in cell)
        separators = inside.count(self._separator) - inside.count(self._separator + " ")
        if separators >= max(1, (len(row) - 1) * sum(bool(line.strip()) for line in lines[1:])):
            raise csv.Error

    def columns(self, skip: int, width: int, wanted: list[int]) -> pd.DataFrame:
        """Arrow is ten times as fast, but takes only even rows, and never minds an open quote."""
        import pyarrow as pa
        from pyarrow import csv as arrow

        names, text = [str(i) for i in range(width)], pa.dictionary(pa.int32(), pa.string())
        with suppress(pa.ArrowInvalid):
            frame = arrow.read_csv(
                pa.py_buffer(self._data),
                arrow.ReadOptions(
                    column_names=names, skip_rows_after_names=skip, block_size=2 * MAX_LINE
                ),
                arrow.ParseOptions(
                    delimiter=self._separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                arrow.ConvertOptions(
                    include_columns=[names[i] for i in wanted],
                    column_types=dict.fromkeys(names, text),
                ),
            ).to_pandas()
            # A space and then a quote may be a cell's start, or a stray quote's work.
            is_spaced = any(frame[i].cat.categories.str.match(' .*"').any() for i in frame)
            if skip + len(frame) != self.n_lines:
                deque(self.rows(), 0)  # This checks the cells that take several lines.
            if skip + len(frame) + self.wrapped == self.n_lines and not is_spaced:
                numbers = range(skip + 1, skip + 1 + len(frame))
                return frame.set_axis(wanted, axis=1).set_axis(numbers)
        return super().columns(skip, width, wanted)
