"""An answer sheet that LibreOffice Calc imports, converts as it does typed input, and saves."""

import subprocess

import pytest

from hctrace.practice.homework import grade
from tests.support.classroom import fill_sheet, save_sheet
from tests.support.paths import FIXTURES

VERSION_1 = FIXTURES / "homework_v1"
# Tab separators, double quotes, UTF-16, from line 1, German locale, with date detection.
IMPORT_FILTER = "CSV:9,34,65535,1,,1031,false,true"


@pytest.fixture
def convert_with_calc(tmp_path, soffice):
    def convert_file(path, suffix, output_directory):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        options = [f"--infilter={IMPORT_FILTER}", "--convert-to", suffix, "--outdir"]
        command = [soffice, profile, "--headless", *options, output_directory, path]
        subprocess.run(command, check=True, capture_output=True, timeout=180)

    return convert_file


def test_a_sheet_saved_by_calc_in_german_is_held_for_its_converted_cells(
    tmp_path, convert_with_calc
):
    steps = [["B", "E", "5"], ["A", "D", "6,0"], ["BE", "C", "7.5."], ["AD", "BCE", "11.500"]]
    save_sheet(
        fill_sheet(VERSION_1 / "blank.csv", steps), tmp_path / "a.csv", "\t", encoding="utf-16"
    )
    for suffix in ("ods", "xlsx"):
        convert_with_calc(tmp_path / "a.csv", suffix, tmp_path / suffix)
        result = grade(VERSION_1, tmp_path / suffix, tmp_path / f"marks-{suffix}").students[0]
        assert (result.files, result.status) == ([f"a.{suffix}"], "held")
        assert result.report.credits[:2] == (1, 1)
        date_note, thousands_note = result.notes
        assert "-05-07" in date_note
        assert thousands_note == "Step 4: 11500 may be a converted cell."
