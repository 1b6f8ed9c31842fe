"""Reads the sheets of an Excel or OpenDocument workbook as rows of text."""

import io
import re
from functools import reduce
lazy import xml.etree.ElementTree as ET
lazy import zipfile

lazy import python_calamine as calamine

from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers.numerals import NumericCell

type Sheets = dict[str, list[list[str]]]

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_ROW_COUNT = 200_000
MAX_CELL_COUNT = 10_000_000
MAX_UNZIPPED_BYTES = 150_000_000
# A cell that has content, with its column and row. A cell with only a style extends no sheet.
XLSX_CELL = re.compile(
    rb"""(?s)<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>(?!</).*?(?:[/:]c>|\Z)"""
)
XLSX_INTEGER = re.compile(rb'<c (r="\w+") s="(\d+)"(?: t="n")?><v>(\d+)</v>')


def read_workbook(content: bytes, sheet: str | None) -> tuple[Sheets, tuple[str, ...]]:
    """Return the rows of `sheet` or, if it is None, of every visible sheet, and notes."""
    try:
        content, strays = _crop_archive(content) if content.startswith(b"PK") else (content, [])
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        kind = (calamine.SheetVisibleEnum.Visible, calamine.SheetTypeEnum.WorkSheet)
        names = [info.name for info in workbook.sheets_metadata if (info.visible, info.typ) == kind]
        if sheet is not None and sheet not in workbook.sheet_names:
            message = f'The workbook has no sheet "{sheet}".'
            raise InputError(message, [{"sheet": name} for name in names])
        sheets = {}
        for name in names if sheet is None else [sheet]:
            worksheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            _validate_extent(*(index + 1 for index in worksheet.end or (0, 0)))
            rows = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
            sheets[name] = [
                [] if row.count("") == len(row) else [*map(_format_cell, row)] for row in rows
            ]
    except InputError:
        raise
    except Exception as error:  # noqa: BLE001 (zipfile, zlib, expat and calamine share no base class)
        raise InputError(f"Cannot open the workbook ({error}). Save it as .xlsx or CSV.") from None
    return sheets, (f"Ignored as stray cells: {format_names(strays)}.",) if strays else ()


def _format_cell(cell: object) -> str:
    """Return a cell as text. A number keeps its type, and an error is its name: `#DIV/0!`."""
    if type(cell) in (int, float):
        return NumericCell(str(cell).removesuffix(".0"))
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)


def _format_column(number: int) -> str:
    """Return the letters of a column: A for 1, and AA for 27."""
    return _format_column((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def _validate_extent(row_count: int, column_count: int) -> None:
    """Reject a large used range: calamine allocates all of it, and aborts if that fails."""
    if row_count > MAX_ROW_COUNT or row_count * column_count > MAX_CELL_COUNT:
        raise InputError(
            f"A sheet extends to row {row_count:,} and column {column_count:,}, over the limit of "
            f"{MAX_ROW_COUNT:,} rows and {MAX_CELL_COUNT:,} cells. Delete any stray cell in the "
            f"row or column of {_format_column(column_count)}{row_count}, or use a sample."
        )


def _crop_archive(content: bytes) -> tuple[bytes, list[str]]:
    """Return a zipped workbook that is safe to load, and the stray cells removed from it."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    strays: list[str] = []
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNZIPPED_BYTES:
        raise InputError(f"The workbook unzips to over {MAX_UNZIPPED_BYTES // 10**6} MB.")
    if "content.xml" in archive.namelist():
        _validate_ods_sheets(archive)
        return content, strays
    parts = {n: archive.read(n) for n in archive.namelist() if n.endswith((".xml", ".rels"))}
    digit_counts = _find_zero_formats(ET.fromstring(parts.get("xl/styles.xml", b"<none/>")))

    def pad_integer(match: re.Match[bytes]) -> bytes:
        if not (digit_count := digit_counts.get(int(match[2]))):
            return match[0]
        return b'<c %s t="str"><v>%s</v>' % (match[1], match[3].zfill(digit_count))

    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name, xml in parts.items():
            padded = XLSX_INTEGER.sub(pad_integer, xml) if digit_counts else xml
            copy.writestr(name, _remove_stray_cells(padded, strays))
    return file.getvalue(), strays


def _find_zero_formats(styles: ET.Element) -> dict[int, int]:
    """Return the digit count of each cell style, such as 00000, that shows 123 as 00123."""
    codes = {e.get("numFmtId"): e.get("formatCode", "") for e in styles.iterfind(".//{*}numFmt")}
    used = [codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*")]
    return {index: len(code) for index, code in enumerate(used) if re.fullmatch("00+", code)}


def _remove_stray_cells(xml: bytes, strays: list[str]) -> bytes:
    """Return an .xlsx part without its stray cells, and append their references to `strays`."""
    rows, columns = {0}, {0}

    def filter_cell(match: re.Match[bytes]) -> bytes:
        row = int(match[2])
        column = reduce(lambda total, code: 26 * total + code - 64, match[1], 0)
        # At twice the limits, a table that is too large is still refused, and never cropped.
        if row > 2 * MAX_ROW_COUNT or row * column > 2 * MAX_CELL_COUNT:
            strays.append((match[1] + match[2]).decode())
            return b""
        rows.add(row)
        columns.add(column)
        return match[0]

    xml = XLSX_CELL.sub(filter_cell, xml)
    _validate_extent(max(rows), max(columns))
    return xml


def _validate_ods_sheets(archive: zipfile.ZipFile) -> None:
    """Check the extent of every sheet of an .ods file, since opening it loads them all."""
    row_count = column_count = row_index = column_index = 0
    is_row_filled = False
    for _, element in ET.iterparse(archive.open("content.xml")):
        tag = element.tag.rpartition("}")[2]
        attributes = {key.rpartition("}")[2]: value for key, value in element.items()}
        if tag.endswith("table-cell"):
            column_index += int(attributes.get("number-columns-repeated", 1))
            if "value-type" in attributes:
                column_count = max(column_count, column_index)
                is_row_filled = True
        elif tag == "table-row":
            row_index += int(attributes.get("number-rows-repeated", 1))
            row_count = row_index if is_row_filled else row_count
            column_index = 0
            is_row_filled = False
        elif tag == "table":
            _validate_extent(row_count, column_count)
            row_count = column_count = row_index = 0
        element.clear()
