import io
import zipfile

import openpyxl
import pytest

from hctrace.errors import InputError
from hctrace.readers.cells import read_sheets
from hctrace.readers.reading import read_distances, read_points
from tests.support.paths import FIXTURES

ROWS = [["name", "w"], ["a", 1.234], ["b", 2.345], ["c", 7]]
VALUES = [[1.234], [2.345], [7]]


def create_workbook(rows=ROWS):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def save_workbook(workbook):
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def create_ods(row_repeat, column_repeat, last_cell):
    namespace = "urn:oasis:names:tc:opendocument:xmlns"
    content = f"""<office:document-content xmlns:office="{namespace}:office:1.0"
        xmlns:table="{namespace}:table:1.0"><office:body><office:spreadsheet>
        <table:table table:name="Data"><table:table-row table:number-rows-repeated="2"
        ><table:table-cell office:value-type="float" office:value="1.5"/></table:table-row>
        <table:table-row table:number-rows-repeated="{row_repeat}"><table:table-cell
        /></table:table-row><table:table-row><table:table-cell
        table:number-columns-repeated="{column_repeat}"/>{last_cell}</table:table-row>
        </table:table></office:spreadsheet></office:body></office:document-content>"""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)
    return file.getvalue()


def test_sheet_must_be_chosen_among_several():
    path = FIXTURES / "files" / "two_sheets.xlsx"
    with pytest.raises(InputError, match="sheet='Trees', or sheet='Distances'"):
        read_points(path)
    with pytest.raises(InputError, match='no sheet "trees"'):
        read_points(path, sheet="trees")
    assert read_distances(path, sheet="Distances")["Oak", "Ash"] == 6


def test_hidden_and_empty_sheets_are_ignored():
    workbook = create_workbook()
    workbook.create_sheet("Empty")
    hidden = workbook.create_sheet("Lists", 0)
    hidden["XFD5000"], hidden.sheet_state = 1, "hidden"
    assert list(read_sheets(save_workbook(workbook))) == ["Sheet"]


def test_numeric_cells_ignore_the_decimal_mark_of_text_cells():
    content = save_workbook(create_workbook([*ROWS, ["d", "2,5"]]))
    assert read_points(content).values.tolist() == [*VALUES, [2.5]]
    content = save_workbook(create_workbook([[0], [1.234, 0], [950, "2,5", 0]]))
    assert read_distances(content).condensed().tolist() == [1.234, 950, 2.5]


def test_percentage_has_one_value_in_a_workbook_and_in_text():
    workbook = create_workbook([["name", "share"], ["a", 0.25], ["b", 0.123]])
    for cell in workbook.active["B"]:
        cell.number_format = "0.0%"
    for content in (save_workbook(workbook), b"name,share\na,25%\nb,12.3 %"):
        assert read_points(content).values.tolist() == [[0.25], [0.123]]


def test_identifier_keeps_the_leading_zeros_that_it_shows():
    workbook = create_workbook([["id", "w"], [7, 1.5], [123, 2]])
    for cell in workbook.active["A"]:
        cell.number_format = "00000"
    assert read_points(save_workbook(workbook)).labels == ("00007", "00123")


def test_table_may_start_anywhere_below_a_title():
    rows = [["Survey"], [], *([None, *row] for row in ROWS)]
    points = read_points(save_workbook(create_workbook(rows)))
    assert (points.labels, points.values.tolist()) == (tuple("abc"), VALUES)


@pytest.mark.parametrize("name", ["#DIV/0!", "#REF!", "#NAME?"])
def test_error_cell_is_refused_by_name(name):
    with pytest.raises(InputError, match=name[:-1]):
        read_points(save_workbook(create_workbook([*ROWS, ["d", name]])), missing="drop")


@pytest.mark.parametrize("cell", ["XFD5000", "Z1048576", "XFD1048576"])
def test_stray_cell_is_ignored_and_noted_unless_it_is_only_styled(cell):
    workbook = create_workbook()
    workbook.active[cell].number_format = "0.00"
    styled = read_points(save_workbook(workbook))
    workbook.active[cell] = "x"
    filled = read_points(save_workbook(workbook))
    assert styled.values.tolist() == filled.values.tolist() == VALUES
    assert filled.notes == (f'Ignored as stray cells: "{cell}".', *styled.notes)


def test_many_distant_cells_are_refused():
    workbook = create_workbook()
    for row in range(300_000, 300_030):
        workbook.active.cell(row, 2, 1.5)
    with pytest.raises(InputError, match="B300029"):
        read_points(save_workbook(workbook))


def test_distant_ods_cell_is_refused_unless_it_is_empty():
    assert read_points(create_ods(1_000_000, 16_000, "")).values.tolist() == [[1.5], [1.5]]
    stray_cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    with pytest.raises(InputError, match=r"row 5,003 and column 16,001.* WQK5003"):
        read_points(create_ods(5000, 16_000, stray_cell))


def test_damaged_workbook_is_refused():
    with pytest.raises(InputError, match="Cannot open the workbook"):
        read_points(save_workbook(create_workbook())[:900])
