"""Class lists in the layouts that instructors have. `/` separates the lines of a file."""

import random

import openpyxl
import pytest

from hctrace import InputError
from hctrace.practice.homework.class_list import read_class_list

STUDENTS = [("Ann Lee", "0041"), ("Bob Ray", "0042"), ("Zoé Poe", "0043")]
NAMES = [(name, "") for name, _ in STUDENTS]


def build_table(header, row_format, students=STUDENTS):
    rows = [
        row_format.format(first=name.split()[0], last=name.split()[1], id=number, index=index)
        for index, (name, number) in enumerate(students, 1)
    ]
    return " / ".join([header, *rows])


@pytest.fixture
def read_text(tmp_path):
    def read_students(text, file_encoding="utf-8", **options):
        (tmp_path / "class.csv").write_text(text.replace(" / ", "\n"), file_encoding)
        class_list = read_class_list(tmp_path / "class.csv", **options)
        return [(student.name, student.id) for student in class_list.students]

    return read_students


@pytest.mark.parametrize(
    "names",
    [
        ["Student 1"],
        ["Student 1", "Student 2", "Student 1"],
        ["Ann", "Bob", "Last", "Student", "Cy"],
        ["Student 1", "Student 2, Jr.", "学生 3", "طالب 4", "NA", "Null", "Total Student 5"],
    ],
)
@pytest.mark.parametrize(
    "header", ["", "Name\n", "Statistics 101\n\nStudents\n", "# autumn\n---\n"]
)
def test_reads_one_name_per_line(read_text, header, names):
    assert read_text(header + "\n".join(names)) == [(name, "") for name in names]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("header", "row_format"),
    [
        ("Name,ID", "{first} {last},{id}"),
        ("", "{first} {last},{id}"),
        ("", "{id}\t{first}\t{last}"),
        ("", "{index},{first},{last},{id}"),
        ("Last name,First name,Email address,ID number", "{last},{first},s{index}@x.invalid,{id}"),
        ("Name;Vorname;Matrikelnummer;Note", "{last};{first};{id};1,3"),
        ("Name,Surname,Student no.", "{first},{last},{id}"),
        ("Full name,First name,ID", "{first} {last},{first},{id}"),
        ("First,Last,ID,1,2", "{first},{last},{id},7,8"),
        ("Nombre;DNI", "{first} {last};{id}"),
        ("Name,ID", "{first} {last},{id}.0"),
        ("Name,ID,HW101,2027-01-08", "{first} {last},{id},7,8"),
        ("Statistics 101,, / ,, / Student ID,Name,Group", "{id},{first} {last},x"),
        ("Statistics 101 / Student ID,Name,Group", "{id},{first} {last},x"),
        ("Course,Statistics /  / Name,ID", "{first} {last},{id}"),
        ("Student,ID,SIS User ID /     Points Possible,,", "{first} {last},9{index},{id}"),
        ("Student,ID,SIS User ID", "{first} {last},{id},"),
    ],
)
def test_reads_names_and_ids_from_a_table(read_text, header, row_format, encoding):
    assert read_text(build_table(header, row_format) + " / Total: 3", encoding) == STUDENTS


@pytest.mark.parametrize("name", ["James,Last", "First,Kim", "Ad,Visser", "Sok,Nom"])
def test_a_name_that_is_also_a_heading_is_a_student(read_text, name):
    students = read_text(f"Ann,Lee / Bob,Ray / {name} / Cy,Poe")
    expected = ["Ann Lee", "Bob Ray", name.replace(",", " "), "Cy Poe"]
    assert students == [(name, "") for name in expected]


@pytest.mark.parametrize("preamble", ["Name,ID", "Statistics 101 / Name,ID", "Student,ID"])
@pytest.mark.parametrize("convert_case", [str, str.upper])
def test_a_repeated_header_is_skipped(read_text, preamble, convert_case):
    text = f"{preamble} / Ann Lee,0041 / Bob Ray,0042 / {convert_case(preamble)} / Zoé Poe,0043"
    assert read_text(text) == STUDENTS


@pytest.mark.parametrize(
    ("encoding", "header", "names"),
    [
        ("cp1250", "Imię;Nazwisko", ["Łukasz Wiśniewski", "Małgorzata Żak", "Paweł Dąbek"]),
        ("cp1250", "Jméno;Příjmení", ["Jiří Dvořák", "Petr Černý", "Šárka Nová"]),
        ("cp1250", "First name;Last name", ["Ann Lee", "Paweł Nowak", "Bob Ray"]),
        ("cp1254", "Adı;Soyadı", ["Ayşe Yılmaz", "Çağrı Öztürk", "İbrahim Şahin"]),
        ("cp1254", "", ["Ann Lee", "Ayşe Yılmaz", "Bob Ray"]),
        ("cp1252", "", ["José Muñoz", "Søren Ågård", "Zoë Müller"]),
        ("cp1251", "Имя;Фамилия", ["Анна Ли", "Борис Орлов", "Зоя Попова"]),
    ],
)
def test_names_survive_a_windows_code_page(read_text, encoding, header, names):
    expected = [(name, "") for name in names]
    assert read_text(build_table(header, "{first};{last}", expected), encoding) == expected


@pytest.mark.parametrize(
    ("text", "message", "expected"),
    [
        ("James,Last / Ann,Lee", "header or a student", [("James Last", ""), ("Ann Lee", "")]),
        ("Ann Lee,Student / Bob Ray,Tutor / Zoé Poe,Auditor", "header or a student", NAMES),
        ("Ann Lee,Email,0041 / Bob Ray,Post,0042 / Zoé Poe,Fax,0043", "header or a", STUDENTS),
        ("Ann Lee,new / Bob Ray,0042 / Zoé Poe,0043", "header or a", None),
        ("Ann Lee,0041 / Bob Ray,0042 / Name,ID / Zoé Poe,0043", "lines above it", STUDENTS),
        ("Ann Lee / Bob Ray / Name / Zoé Poe", "lines above it", NAMES),
        ("Statistics 101 / Ann Lee / Bob Ray / Zoé Poe", "title or a student", NAMES),
        ("Name / Ann Lee / Bob Ray / Zoé Poe / 3 students", "title or a student", NAMES),
        ("Biology / Ann,Lee,0041 / Bob,Ray,0042 / Zoé,Poe,0043", "title or a student", STUDENTS),
        ("Ann Lee,Biology / Bob Ray,Physics / Zoé Poe,Law", "which of the columns", NAMES),
        (build_table("", "{first} {last},{id},Student"), "which of the columns", STUDENTS),
        (build_table("Opiskelija;Numero", "{first} {last};{id}"), "header or a", STUDENTS),
        (build_table("Etu,Suku,Aine,Tunnus", "{first},{last},Law,{id}"), "header or", STUDENTS),
        ("Name / Lee, Ann / Ray, Bob", "Line 2 has more", [("Lee, Ann", ""), ("Ray, Bob", "")]),
    ],
)
def test_suggestions_resolve_an_ambiguous_list(read_text, text, message, expected):
    def follow_suggestions(options):
        try:
            return [read_text(text, **options)]
        except InputError as error:
            assert all(options | option != options for option in error.suggestions)  # noqa: PT017
            return [
                students
                for option in error.suggestions
                for students in follow_suggestions(options | option)
            ]

    with pytest.raises(InputError, match=message):
        read_text(text)
    readings = follow_suggestions({})
    assert expected in readings if expected else 3 in map(len, readings)


def test_random_layouts_give_every_student_or_an_error(read_text):
    generator = random.Random(1)
    pool = ["Ann Lee", "James Last", "Ad Visser", "Sok Nom", "First Kim", "Zoé Poe", "Bob Ray"]
    headings = {"{first}": "First", "{last}": "Last", "{id}": "ID", "Student": "Role"}
    read_count = 0
    for _ in range(300):
        has_ids = generator.random() < 0.7
        names = generator.sample(pool, generator.randint(3, 7))
        expected = [(name, f"s{101 + i}" if has_ids else "") for i, name in enumerate(names)]
        fields = ["{first}", "{last}"]
        for field in ["{id}"] * has_ids + ["Student"] * generator.randint(0, 1):
            fields.insert(generator.choice([0, len(fields)]), field)
        separator = generator.choice(",;\t")
        header = generator.choice(["", separator.join(map(headings.get, fields))])
        try:
            students = read_text(build_table(header, separator.join(fields), expected))
        except InputError:
            continue
        assert students == expected, (header, fields)
        read_count += 1
    assert read_count > 180


def test_reads_a_chosen_sheet_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [(), (None, "ID", "Name"), (None, 20270041, "Ann Lee"), (None, None, "Анна Ли")]:
        book.active.append(row)
    book.create_sheet("Marks").append([1, 2])
    book.save(tmp_path / "class.xlsx")
    with pytest.raises(InputError, match="Marks"):
        read_class_list(tmp_path / "class.xlsx")
    class_list = read_class_list(tmp_path / "class.xlsx", sheet="Sheet")
    assert list(map(str, class_list.students)) == ["Ann Lee (ID 20270041)", "Анна Ли"]
    assert class_list.notes[-2:] == ['Names come from "Name".', 'IDs come from "ID".']


def test_columns_are_chosen_by_heading_or_number(read_text):
    text = build_table("Suku,Etu,Aine,Tunnus", "{last},{first},Biology,{id}")
    assert read_text(text, name_columns=["etu", "1"], id_column="Tunnus") == STUDENTS
    with pytest.raises(InputError, match='no column "Nimi"'):
        read_text(text, name_columns=["Nimi"], header=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("# autumn", "got 0"),
        ("Name,ID", "got 0"),
        ("Student\n" + "x\n" * 2001, "got 2,001"),
        ("x\n" * 5000, "over 2,000"),
        ("Name,ID / Ann Lee,7 / Bob Ray,7", 'Lines 2 and 3 have the same ID, "7"'),
        ("Name,ID,Group / Ann Lee,7,a / ,,b", "Line 3 needs a name or an ID"),
        ('Ann Lee / "Bob Ray / Cy Poe\n', "line 2"),
        ("Name,ID / Ann Lee,7 / Ray, Bob,8", "Line 3 has more cells"),
    ],
    ids=range(9),
)
def test_rejects_an_invalid_list(read_text, text, message):
    with pytest.raises(InputError, match=message):
        read_text(text)


def test_two_surname_columns_are_a_question_whose_first_answer_reads_them(read_text):
    text = "Nombre;Apellido 1;Apellido 2;DNI / Ana;Gil;Paz;10000001A / Luis;Rey;Sol;10000002B"
    with pytest.raises(InputError, match='"Nombre", "Apellido 1", "Apellido 2"') as error:
        read_text(text)
    students = read_text(text, **error.value.suggestions[0])
    assert students == [("Ana Gil Paz", "10000001A"), ("Luis Rey Sol", "10000002B")]


def test_a_column_of_repeated_codes_is_not_the_id(read_text):
    assert read_text("Name,Section / Ann Lee,S1 / Bob Ray,S2 / Zoé Poe,S1") == NAMES


def test_group_subheadings_are_not_taken_for_students(read_text):
    text = "Group A / Ann Lee / Bob Ray /  / Group B / Zoé Poe"
    with pytest.raises(InputError, match="Group A") as error:
        read_text(text)
    assert read_text(text, **error.value.suggestions[0]) == NAMES


def test_the_numbering_of_a_typed_list_is_not_part_of_a_name(read_text):
    assert read_text("1. Ann Lee / 2. Bob Ray / 3) Zoé Poe") == NAMES
