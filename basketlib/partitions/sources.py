"""A folder of files, or a Dask DataFrame, as tasks that each read a piece of the lines."""

import os
import re
from codecs import BOM_UTF8
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from basketlib._base.account import Account
from basketlib._base.errors import BasketError, listing
from basketlib.partitions.pieces import Origin, Piece, naming, read_piece
from basketlib.reading.cells import filled
from basketlib.reading.columns import choose_columns
from basketlib.reading.files import open_file
from basketlib.reading.headers import Header, bare, find_header
from basketlib.reading.layouts import choose_sheet
from basketlib.reading.options import Options
from basketlib.reading.sheets import HEAD, ParquetSheet, Sheet, TableSheet

PARQUET = (".parquet", ".parq", ".pq")
OTHERS = (".csv", ".tsv", ".txt", ".gz", ".zip", ".jsonl", ".ndjson", ".xlsx")
NULL = "__HIVE_DEFAULT_PARTITION__"
DAY_IN_NAME = re.compile(r"(?<!\d)20\d\d\D?[01]\d\D?[0-3]\d(?!\d)|[a-z]+day|day\D?\d+")


def pieces(source: Any, options: Options, lines: int, with_spans: bool) -> list:
    """A Parquet file is read in pieces of about so many lines, and any other file whole."""
    import dask.dataframe as dd
    from dask import delayed

    if isinstance(source, dd.DataFrame):
        return _partitions(source, options, with_spans)
    tasks = []
    for path, inside in _files(source).items():
        day = "/".join(DAY_IN_NAME.findall(inside.as_posix().lower()))
        origin = Origin(str(path), _folder_columns(inside), day)
        stretches: list = [None]
        if path.suffix.lower() in PARQUET:
            with naming(origin.name):
                stretches = ParquetSheet.stretches(origin.name, lines)
        read = partial(_read_file, origin, options, with_spans)
        tasks += [delayed(partial(read, groups))() for groups in stretches]
    return tasks


def _files(source: Any) -> dict[Path, Path]:
    """Each file that is not blank, and its path inside the folder."""
    if not isinstance(source, str | os.PathLike):
        raise BasketError(f"Expected a folder or a Dask DataFrame, not a {type(source).__name__}.")
    if re.match(r"\w\w+://", str(source)):
        raise BasketError(
            f"{source} is an address, and only local files are opened here. Pass "
            "dask.dataframe.read_parquet(address) or dask.dataframe.read_csv(address, dtype=str)."
        )
    if (root := Path(source).resolve()).is_file():
        return {root: Path(root.name)} if _has_content(root) else {}
    files = {}
    for path in sorted(root.rglob("*"), key=_natural_order):
        inside = path.relative_to(root)
        is_hidden = any(name[0] in "._" and "=" not in name for name in inside.parts)
        if path.is_file() and not is_hidden and path.suffix.lower() != ".md":
            files[path] = inside
    if others := [path.name for path in files if path.suffix.lower() not in PARQUET + OTHERS]:
        raise BasketError(f"{listing(others)} in {source} is not Parquet or CSV. Move it away.")
    if not files:
        raise BasketError(f"There are no Parquet or CSV files in {source}.")
    return {path: inside for path, inside in files.items() if _has_content(path)}


def _has_content(path: Path) -> bool:
    return path.stat().st_size > 100 or bool(path.read_bytes().removeprefix(BOM_UTF8).strip())


def _natural_order(path: Path) -> str:
    """So that part 10 follows part 9."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path))


def _folder_columns(inside: Path) -> dict[str, str]:
    """A folder called store=North holds the lines whose store is North."""
    pairs = (name.split("=", 1) for name in inside.parent.parts if "=" in name)
    return {unquote(name): "" if cell == NULL else unquote(cell) for name, cell in pairs}


class FolderSheet(Sheet):
    """A file's columns, and after them those that only its folders' names hold."""

    def __init__(self, sheet: Sheet, header: Header, folders: dict[str, str]) -> None:
        self._sheet, self._width = sheet, len(header.names)
        added = {name: cell for name, cell in folders.items() if bare(name) not in header.bare}
        self._added = dict(enumerate(added.values(), self._width))
        head = [[*header.names, *added]] * header.skip
        for row in sheet.head[header.skip :]:
            padded = row + [""] * self._width
            head.append([*padded[: self._width], *added.values()] if any(row) else [])
        super().__init__(head)
        self.header = Header(head, header.skip, header.is_real)
        self.header.names = [*header.names, *added]
        self.header.bare = [bare(name) for name in self.header.names]

    def columns(self, skip: int, width: int, wanted: list[int]) -> pd.DataFrame:
        table = self._sheet.columns(skip, self._width, [i for i in wanted if i < self._width])
        for i in sorted({*wanted} & {*self._added}):
            cell = self._added[i]
            label = int(cell) if re.fullmatch(r"0|[1-9]\d{0,17}", cell) else cell
            table[i] = pd.Categorical.from_codes(np.zeros(len(table), np.int8), pd.Index([label]))
        return table


def _read_file(
    origin: Origin, options: Options, with_spans: bool, groups: range | None
) -> Piece | None:
    with naming(origin.name):
        sheet = ParquetSheet(origin.name, groups) if groups else _open(origin.name, options)
        if sheet is None or sheet.n_lines == 0:
            return None
        header = find_header(sheet.head, options)
        if header.score > 1 and sheet.n_lines < HEAD and not filled(sheet.head[header.skip :]):
            return None
        if origin.folders:
            sheet = FolderSheet(sheet, header, origin.folders)
            header = sheet.header
        chosen = choose_columns(sheet, header, options)
        return read_piece(origin, sheet, header, chosen, options, with_spans)


def _open(path: str, options: Options) -> Sheet | None:
    file = open_file(path, options)
    if not any(filled(sheet.head) for sheet in file.sheets.values()):
        return None
    sheet = choose_sheet(file, options, Account())
    list(islice(sheet.rows(), HEAD))  # An open quote must not pass for a missing column.
    return sheet


def _partitions(frame: Any, options: Options, with_spans: bool) -> list:
    """The first lines settle the columns' roles, so that the other columns need not be loaded."""
    from dask import delayed

    heads: list[pd.DataFrame] = []
    for part in frame.partitions:
        heads.append(part.map_partitions(lambda lines: lines.head(HEAD)).compute())
        if sum(map(len, heads)) >= HEAD:
            break
    sheet = TableSheet(pd.concat(heads))
    header = Header(sheet.head, 1)
    chosen = choose_columns(sheet, header, options)
    wanted = sorted(set().union(*chosen.values()))
    narrow = Header([[header.name(i) for i in wanted]], 1)
    chosen = {role: [wanted.index(i) for i in found] for role, found in chosen.items()}

    def read(name: str, lines: pd.DataFrame) -> Piece | None:
        with naming(name):
            origin = Origin(name, {}, "")
            return read_piece(origin, TableSheet(lines), narrow, chosen, options, with_spans)

    parts = frame[list(frame.columns[wanted])].to_delayed()
    return [delayed(partial(read, f"partition {i}"))(part) for i, part in enumerate(parts)]
