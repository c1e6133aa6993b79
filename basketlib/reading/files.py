"""Opening a file. Its format is told by its first bytes, and read by its own parser or refused."""

import gzip
import io
import json
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from basketlib._base.errors import BasketError, Message, Option, listing
from basketlib._base.tables import as_frame
from basketlib._base.values import as_text
from basketlib.reading import sheets
from basketlib.reading.cells import split
from basketlib.reading.headers import find_header
from basketlib.reading.options import Options
from basketlib.reading.sheets import MAX_LINE, ParquetSheet, Sheet, TableSheet, TextSheet

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
ENCODINGS = [*UNICODE, "cp1252", "gb18030", "cp932", "cp949"]
SEPARATORS = ["\t", ";", "|", ","]
ARFF = rb"(?:\s*+%[^\r\n]*+)*+\s*@relation"
JSON_LINES = rb"""\s*(([#`/].*\s+)?\{\s*".*\}|\[\s*(["'\d].*)?\]) *([\r\n]|$)"""
REFUSED = {
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP",
    "a PDF": rb"%PDF",
    "a database": rb"SQLite format",
    "XML or a web page": rb"\s*<([!?]|html|[A-Za-z][\w:.-]*(\s[^<>]*)?>\s*<)",
    "JSON, and not one record on each line": rb"\s*(\[\s*[\[{]|\{\s*[\r\n])",
    "in one of SPMF's formats": rb"@CONVERTED|[\d ]+(:[\d.]+:[\d. ]+| -1[-\d ]* -2)\s*([\r\n]|$)",
}


class File(NamedTuple):
    name: str
    sheets: dict[str, Sheet]  # Only a workbook has several.
    notes: tuple[str, ...] = ()  # For the account.


def open_file(source: Any, options: Options, is_second: bool = False) -> File:
    if isinstance(source, pd.DataFrame) or hasattr(source, "__arrow_c_stream__"):
        return File("the table", {"": TableSheet(as_frame(source))})
    failures = OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError
    try:
        data, name = _unpacked(*_contents(source))
    except BasketError:
        raise
    except zipfile.BadZipFile:
        raise BasketError("This is a damaged workbook or zip. Save it again.") from None
    except failures as error:
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the file"
        reason = getattr(error, "strerror", None) or error
        raise BasketError(f"Cannot read {name}: {reason}.") from None
    if data[:4] == b"PAR1":
        return File(name, {"": ParquetSheet(data)})
    if data[:4] in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return File(name, _workbook(data))
    if isinstance(data, str):
        return File(name, {"": _text(data.encode(errors="replace"), name, options)})
    _check_format(data)
    data, note = _as_utf8(data.rstrip(b"\x1a"), name, options.encoding, is_second)
    return File(name, {"": _text(data, name, options)}, (note,))


def _contents(source: Any) -> tuple[Any, str]:
    source = getattr(source, "value", source)  # An upload widget holds a tuple of files.
    if isinstance(source, tuple):
        if len(source) != 1:
            raise BasketError(f"Upload one file. There are {len(source)}.")
        source = source[0]
    if isinstance(source, Mapping) and "content" in source:
        return bytes(source["content"]), source.get("name", "the upload")
    if isinstance(source, bytes | memoryview):
        return bytes(source), "the file"
    if isinstance(source, str | os.PathLike):
        sheets.check_size(os.path.getsize(source))
        with open(source, "rb") as file:
            return _contents(file)
    if not hasattr(source, "read"):
        raise BasketError(
            f"Expected a path, an open file, an upload or a table, not a {type(source).__name__}."
        )
    return source.read(sheets.MAX_BYTES + 1), Path(str(getattr(source, "name", "the file"))).name


def _unpacked(data: Any, name: str) -> tuple[Any, str]:
    if data[:2] == b"\x1f\x8b":
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(sheets.MAX_BYTES + 1)
    if data[:4] == b"PK\x03\x04":
        archive = zipfile.ZipFile(io.BytesIO(data))
        sheets.check_size(sum(part.file_size for part in archive.infolist()))
        inside = [each for each in archive.namelist() if not re.search(r"(^|/)\.|/$", each)]
        if len(inside) == 1:
            return _unpacked(archive.read(inside[0]), inside[0])
        if not {"[Content_Types].xml", "mimetype"} & {*inside}:
            raise BasketError(f"This zip holds {listing(inside)}. Unpack it, and read one file.")
    sheets.check_size(len(data))
    return data, name


def _check_format(data: bytes) -> None:
    for what, start in REFUSED.items():
        if re.match(start, data[:1000], re.S):
            raise BasketError(
                f"These are not sales that can be read: the file is {what}. "
                "Export them as CSV, Excel or Parquet."
            )


def _as_utf8(data: bytes, name: str, given: str | None, is_second: bool) -> tuple[bytes, str]:
    """The text, and a note. A second table is in the given encoding unless it is in Unicode."""
    import chardet

    encoding = given
    if given is None or is_second:
        encoding = chardet.detect(
            data,
            max_bytes=len(data) + 1,
            include_encodings=UNICODE if given else ENCODINGS,
            no_match_encoding=None,
            compat_names=False,
        )["encoding"]
    ask = Message("give ", Option("encoding", ...), ", such as cp1251, cp932 or utf-8.")
    if (encoding := encoding or given) is None:
        raise BasketError("These are not sales, or not text in a usual encoding. If text, ", ask)
    try:
        if given or encoding != "utf-8" or not data[-1:].isascii():  # Or it is checked already.
            # In pieces, since those that are plain ASCII are encoded many times as fast.
            text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
            data = b"".join(piece.encode() for piece in iter(lambda: text.read(100_000), ""))
    except (LookupError, ValueError) as error:
        near = getattr(error, "object", b"")[getattr(error, "start", 0) :][:40]
        found = f"The text is not {encoding}, at {near!r}" if near else str(error)
        raise BasketError(f"{found}. Mend it, or ", ask) from None
    if encoding in UNICODE or data.isascii():
        return data, f"The text of {name} is {encoding if encoding in UNICODE else 'ASCII'}."
    start = next(i for i in range(0, len(data), 1000) if not data[i : i + 1000].isascii())
    near = data[max(0, start - 60) : start + 1060].decode(errors="ignore")
    cell = next(cell for cell in re.split(r'[,;|"\t\r\n]', near) if not cell.isascii())
    read = f"The text of {name} was read as {encoding}, which gives {cell[:60]!r}."
    return data, Message(read, " If that is garbled, ", ask)


def _text(data: bytes, name: str, options: Options) -> Sheet:
    data, separator = data.removeprefix(b"\xef\xbb\xbf"), options.separator
    _check_format(data)
    n_lines = _count_lines(data)
    if re.match(ARFF, data[:MAX_LINE], re.I):
        return _parsed("ARFF", _arff, data)
    if re.match(JSON_LINES, data[:MAX_LINE]):
        return _parsed("JSON lines", _json_lines, data)
    if hint := re.match(rb'"?sep=([\t -~])"?(?=[\r\n])', data):  # Excel's way to name it.
        data, separator = data[hint.end() :], separator or hint[1].decode()
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n\0'):
        raise BasketError(Option("separator"), f" must be one plain character, not {separator!r}.")
    return _separated(data, name, separator, n_lines, options)


def _separated(
    data: bytes, name: str, separator: str | None, n_lines: int, options: Options
) -> TextSheet:
    """The text split by the separator that gives the best header, or else splits most rows."""
    tries = [TextSheet(data, each, n_lines) for each in separator or SEPARATORS]
    splits = {sheet: np.mean([len(row) > 1 for row in sheet.head if row] or 0) for sheet in tries}
    is_fimi = re.search(r"\.dat(\.gz)?$", name, re.I) or re.fullmatch(rb"[\d\s]*", data[:10_000])
    if is_fimi and not separator and not any(splits.values()):
        return TextSheet(data, " ", n_lines)
    tries = [sheet for sheet in tries if splits[sheet]] or tries[-1:]
    return max(tries, key=lambda each: (find_header(each.head, options).score, splits[each]))


def _count_lines(data: bytes) -> int:
    start = 0
    while len(data) - start > MAX_LINE:
        if (end := max(data.rfind(mark, start, start + MAX_LINE + 1) for mark in b"\n\r")) < 0:
            raise BasketError(f"A line is longer than the limit of {MAX_LINE:,} bytes.")
        start = end + 1
    ends = data.count(b"\n") + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)
    return ends + (data[-1:] not in b"\r\n")


def _parsed(what: str, parse: Callable[[list[str]], Sheet], data: bytes) -> Sheet:
    try:
        return parse([line.decode() for line in data.splitlines()])
    except Exception as error:  # Given a damaged file, these parsers raise almost anything.
        raise BasketError(f"Cannot read this as {what} ({error}). Save it as CSV.") from None


def _arff(lines: list[str]) -> Sheet:
    from scipy.io import arff

    table = pd.DataFrame(arff.loadarff(io.StringIO("\n".join(lines)))[0])
    table = table.map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell)
    return TableSheet(table, len(lines) - len(table))


def _json_lines(lines: list[str]) -> Sheet:
    if "".join(lines[:50]).lstrip().startswith("["):
        return Sheet([list(map(as_text, split(line, "["))) for line in lines], holds_lists=True)
    records = [{**json.loads(line.strip() or "{}")} for line in lines]
    return TableSheet(pd.DataFrame(records, dtype=object))


def _workbook(data: bytes) -> dict[str, Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            name: Sheet([list(map(as_text, row)) for row in rows])
            for name in book.sheet_names
            if (rows := book.get_sheet_by_name(name, load_merged_cells=False).to_python(False))
        }
    except CalamineError as error:
        raise BasketError(f"This is not a readable workbook: {error}") from None
