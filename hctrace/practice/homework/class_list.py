"""Reads a class list: one name per line, or a table with name and ID columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from hctrace.errors import InputError
from hctrace.files import FilePath
from hctrace.formatting.names import format_names
from hctrace.readers.cells import Cells, read_cells
from hctrace.readers.numerals import is_text

MAX_STUDENT_COUNT = 2000
MAX_NAME_LENGTH = 150
# Known headings, in order of preference.
FULL_NAME = """fullname studentname studentfullname name names naam navn namn nimi nev adsoyad
    adısoyadı imieinazwisko student students 氏名 姓名 名前 이름 фио"""
FIRST_NAME = """firstname first givenname givennames forename forenames vorname prenom nombre nome
    voornaam fornavn fornamn etunimi imie jmeno keresztnev adı ad имя 名"""
LAST_NAME = """lastname last surname familyname nachname nom nomdefamille apellidos apellido cognome
    sobrenome achternaam etternavn efternavn efternamn sukunimi nazwisko prijmeni vezeteknev soyadı
    soyad фамилия 姓"""
NAME_HEADINGS = (FULL_NAME, FIRST_NAME, LAST_NAME)
STUDENT_ID = """studentid studentnumber studentno idnumber sisuserid orgdefinedid matrikelnummer
    numeroetudiant matricula matricola 学籍番号 学号 학번 rollno rollnumber id userid netid username
    emailaddress email identifier"""
# These headings are also personal names or roles, so they do not prove that a row is the header.
AMBIGUOUS_HEADINGS = {"first", "last", "student", "ad", "nom", "nev", "nimi", "名"}
CODE = re.compile(r"\S*(\d{3}|[A-Za-z]\d|@)\S*")
# A comment, a footer, or the student that Canvas adds for previews.
COMMENT = re.compile(r"(?i)#\s|total$|(total|source|notes?)\s*:|student,? test\b")
CAPTION = re.compile(r"[\d:]| \w$")  # as in "Statistics 101" and "Group A"
# Control characters, and the numbering of a typed list.
NOISE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\ufeff\u202a-\u202e\u2066-\u2069]|^\d+[.)]\s+(?=\D)")

type Rows = dict[int, list[str]]  # by line number, padded to one width


@dataclass(frozen=True)
class Student:
    """A name, an ID (either may be empty), and the student's row of the class list."""

    name: str
    id: str = ""
    cells: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name} (ID {self.id})" if self.name and self.id else self.name or self.id


class ClassList(NamedTuple):
    """The students, the headings of their `cells`, and notes on how the file was read."""

    students: list[Student]
    columns: tuple[str, ...]
    separator: str
    notes: list[str]


@lru_cache(maxsize=4096)
def normalize_key(text: str) -> str:
    """Remove case, accents, punctuation and leading zeros from `text`, for comparison."""
    key = "".join(filter(str.isalnum, normalize("NFKD", clean_id(text)).casefold()))
    return key.lstrip("0") or key


def clean_id(cell: str) -> str:
    """Remove the `.0` that pandas adds to the IDs in a column that has a gap."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def read_roster_cells(path: FilePath, separator: str | None = None, **options: Any) -> Cells:
    """Read a table that has a row for each student. `options` are those of `read_cells`."""
    # Spaces never separate columns, and a comma in a minority of the names does not either.
    for candidate in [separator] if separator else "\t;,\t":
        cells = read_cells(path, candidate, **options)
        if len(cells.lines) > 2 * MAX_STUDENT_COUNT:
            raise InputError(f"The file has over {MAX_STUDENT_COUNT:,} students.")
        if 2 * sum(len(row) > 1 for row in cells.rows) > len(cells.rows):
            break
    return cells


def read_class_list(
    path: FilePath,
    name_columns: Sequence[str] = (),
    id_column: str | None = None,
    header: bool | None = None,
    **options: Any,
) -> ClassList:
    """Read the students from `path`. `make_worksheets` documents the parameters."""
    cells = read_roster_cells(path, **options)
    unpadded = dict(zip(cells.line_numbers, cells.rows, strict=True))
    width = max(index + 1 for row in cells.rows for index, cell in enumerate(row) if cell.strip())
    rows = {
        line: [cell.strip() for cell in [*row, *[""] * width][:width]]
        for line, row in unpadded.items()
        if normalize_key("".join(row)) and not COMMENT.match(" ".join(row).strip())
    }
    requested = [name for name in (*name_columns, id_column) if name and not name.isdecimal()]
    header_line = _find_header_line(rows, requested, header) if rows and header is not False else 0
    headings = rows.get(header_line, [""] * width)
    rows = _select_student_rows(rows, header_line, options.get("skip_lines"))
    header_width = len(unpadded.get(header_line, headings))
    if line := next((line for line, row in rows.items() if any(row[header_width:])), None):
        message = f"Line {line} has more cells than the header. Quote a name that has a separator."
        raise InputError(message, [{"separator": "tab"}] if header_width == 1 else [])

    columns = list(zip(*rows.values(), strict=True))
    ids = [_resolve_column(id_column, headings)] if id_column else _find_ids(headings, columns)
    names = [_resolve_column(name, headings) for name in name_columns]
    names = names or _find_names(headings, columns, ids)
    titles = tuple(title or f"column {number}" for number, title in enumerate(headings, 1))
    skipped = [" ".join(unpadded[n]).strip() for n in unpadded if n not in (header_line, *rows)]
    lists = {
        "Skipped as not students:": skipped,
        "Names come from": [titles[index] for index in names if header_line or width > 1],
        "IDs come from": [titles[index] for index in ids],
    }
    notes = [f"{start} {format_names(items, 4)}." for start, items in lists.items() if items]
    separator = cells.separator if width > 1 and cells.separator.strip(" ") else ","
    return ClassList(_create_students(rows, names, ids), titles, separator, [*cells.notes, *notes])


def _find_header_line(rows: Rows, requested: list[str], header: bool | None) -> int:
    """Return the line that has the most known or `requested` headings, or 0 if there is none."""
    known = {*map(normalize_key, [*" ".join([*NAME_HEADINGS, STUDENT_ID]).split(), *requested])}
    keys = {line: {normalize_key(cell) for cell in row if cell} for line, row in rows.items()}
    first_line = next((line for line in rows if len(keys[line]) > 1), min(rows))
    candidates = [line for line in rows if keys[line] & known - AMBIGUOUS_HEADINGS]
    line = max(candidates, key=lambda line: len(keys[line] & known), default=first_line)
    columns = list(zip(*(rows[other] for other in rows if keys[other] != keys[line]), strict=True))
    id_cells = [rows[line][index] for index in _find_code_columns(columns)[:1]]
    has_id = any(map(CODE.fullmatch, id_cells))
    if header or keys[line] <= known or (candidates and not has_id):
        return line
    if candidates or (not has_id and (any(id_cells) or keys[line] & known)):
        message = f"Line {line} ({format_names(rows[line])}) may be the header or a student."
        raise InputError(message, [{"header": True}, {"header": False}])
    return 0


def _select_student_rows(rows: Rows, header_line: int, skip_lines: Sequence[int] | None) -> Rows:
    """Drop the header and the titles above it. Ask about a line that may be a title."""
    cell_counts = {line: sum(map(bool, row)) for line, row in rows.items()}
    # A title is narrower than the header, or is followed by a blank line.
    above = [line for line in rows if line < header_line]
    if header_line - 1 in rows and any(cell_counts[n] >= cell_counts[header_line] for n in above):
        message = f"Line {header_line} may be the header, but the lines above it may be students."
        choices = [[*(skip_lines or ()), *lines] for lines in (above, [header_line])]
        raise InputError(message, [{"skip_lines": lines} for lines in choices])
    # Canvas's header ends at "Points Possible". A paginated export repeats its title and header.
    last_line = next((line for line in rows if rows[line][0] == "Points Possible"), header_line)
    preamble = {str(row).casefold() for line, row in rows.items() if line <= last_line}
    rows = {line: row for line, row in rows.items() if str(row).casefold() not in preamble}
    if not 1 <= len(rows) <= MAX_STUDENT_COUNT:
        raise InputError(f"Expected 1 to {MAX_STUDENT_COUNT:,} students, got {len(rows):,}.")
    is_wide = 2 * sum(cell_counts[line] > 2 for line in rows) > len(rows)
    lone_cells = {line: "".join(row) for line, row in rows.items() if cell_counts[line] == 1}
    captions = [line for line, text in lone_cells.items() if is_wide or CAPTION.search(text)]
    if skip_lines is None and 0 < 2 * len(captions) < len(rows):
        message = f'Line {captions[0]} ("{lone_cells[captions[0]]}") may be a title or a student.'
        raise InputError(message, [{"skip_lines": captions}, {"skip_lines": []}])
    return rows


def _find_code_columns(columns: Sequence[Sequence[str]]) -> list[int]:
    """Return the index of each column in which most cells are distinct codes."""
    codes = [list(filter(CODE.fullmatch, column)) for column in columns]
    return [i for i, found in enumerate(codes) if len({*found}) == len(found) > len(columns[i]) / 2]


def _find_headings(headings: list[str], candidates: str) -> list[int]:
    """Return the index in `headings` of each candidate, in the order of `candidates`."""
    keys = list(map(normalize_key, headings))
    return [keys.index(key) for key in map(normalize_key, candidates.split()) if key in keys]


def _resolve_column(column: str, headings: list[str]) -> int:
    """Return the index of a column that is given by its heading or its 1-based number."""
    if column.isdecimal() and 1 <= int(column) <= len(headings):
        return int(column) - 1
    if indices := _find_headings(headings, normalize_key(column)):
        return indices[0]
    choices = format_names([*filter(None, headings), *range(1, len(headings) + 1)], 20)
    raise InputError(f'The class list has no column "{column}". Choose from {choices}.')


def _find_ids(headings: list[str], columns: Sequence[Sequence[str]]) -> list[int]:
    """Return a list with the index of the ID column, if there is one."""
    # An export often has an ID column that the institution filled in partly or not at all.
    known = [index for index in _find_headings(headings, STUDENT_ID) if any(columns[index])]
    known.sort(key=lambda index: not all(columns[index]))
    return (known or (_find_code_columns(columns) if len(columns) > 1 else []))[:1]


def _find_names(headings: list[str], columns: Sequence[Sequence[str]], ids: list[int]) -> list[int]:
    """Return the indices of the columns that make up a name, in display order."""
    full, first, last = (_find_headings(headings, words)[:1] for words in NAME_HEADINGS)
    if full and len(first + last) == 1:  # "Name" beside "Surname" or "Vorname"
        pairs = zip(columns[full[0]], columns[(first + last)[0]], strict=True)
        is_full = all(part in name for name, part in pairs)
        return full if is_full else (first or full) + (last or full)
    if full or (first and last) or len(columns) == 1:
        return first + last or full or ([] if ids else [0])
    excluded = [*ids, *_find_code_columns(columns)]
    texts = [i for i, cells in enumerate(columns) if i not in excluded and any(map(is_text, cells))]
    # Beside a column of several words, a second text column may be a surname or a subject.
    is_multiword = any(2 * sum(" " in c for c in columns[i]) > len(columns[i]) for i in texts)
    if len(texts) < 2 or (len(texts) == 2 and not (is_multiword or first or last)):
        return texts
    numbers = [str(index + 1) for index in texts[:3]]
    labels = format_names([headings[index] or columns[index][0] for index in texts])
    choices = [{"name_columns": numbers[:count]} for count in range(len(numbers), 0, -1)]
    raise InputError(f"Cannot tell which of the columns {labels} make up a name.", choices)


def _create_students(rows: Rows, names: list[int], ids: list[int]) -> list[Student]:
    """Require a name or an ID on each line, and distinct IDs."""
    students = []
    first_lines: dict[str, int] = {}
    for line, row in rows.items():
        cells = tuple(clean_id(cell) if index in ids else cell for index, cell in enumerate(row))
        texts = [" ".join(cells[index] for index in indices) for indices in (names, ids)]
        if not "".join(texts).strip() or any("\n" in t or len(t) > MAX_NAME_LENGTH for t in texts):
            limit = f"on one line of up to {MAX_NAME_LENGTH} characters"
            raise InputError(f"Line {line} needs a name or an ID, {limit}.")
        name, key = (" ".join(NOISE.sub(" ", normalize("NFC", text)).split()) for text in texts)
        if key and first_lines.setdefault(key, line) != line:
            raise InputError(f'Lines {first_lines[key]} and {line} have the same ID, "{key}".')
        students.append(Student(name, key, cells))
    return students
