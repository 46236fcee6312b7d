"""What spreadsheets do to a table: headers over two lines, formats, formulas and merged cells."""

import datetime
import zipfile

import openpyxl
import pytest

from support import pairs

LABELLED = [["text", "label"], ["card lost", "card"], ["card late", "card"], ["no cash", "cash"]]


@pytest.fixture
def workbook(tmp_path):
    """Saves rows. A cell may be a value and its format, and `rewrite` edits the saved XML."""

    def save(rows, change=lambda sheet: None, rewrite=None):
        book = openpyxl.Workbook()
        for number, row in enumerate(rows, 1):
            for column, given in enumerate(row, 1):
                value, shown = given if isinstance(given, tuple) else (given, "General")
                book.active.cell(number, column, value).number_format = shown
        change(book.active)
        book.save(path := tmp_path / "in.xlsx")
        if rewrite:
            with zipfile.ZipFile(path) as archive:
                members = {name: archive.read(name).decode() for name in archive.namelist()}
            with zipfile.ZipFile(path, "w") as archive:
                for name, xml in members.items():
                    archive.writestr(name, rewrite(xml))
        return path

    return save


@pytest.mark.parametrize(
    "header",
    ['"Row\nnumber",text,label', 'n,text,"label\r\n"', '"n, if any",text,label'],
)
def test_a_quoted_header_changes_nothing_below_it(header, convert, tmp_path):
    (tmp_path / "in.csv").write_bytes(f"{header}\n1,  indented,a\n{header}\n2,plain,b\n".encode())
    result = convert(tmp_path / "in.csv", "classification")
    assert pairs(result) == [("  indented", "a"), ("plain", "b")]
    assert "title" not in result.err


def test_a_line_break_in_a_columns_name_is_a_space(workbook, convert, tmp_path):
    (tmp_path / "in.csv").write_text('"What was\nsaid",label\nhello,a\n')
    for path in (tmp_path / "in.csv", workbook([["What was\nsaid", "label"], ["hello", "a"]])):
        result = convert(path, "classification", "--column", "text=What was said")
        assert pairs(result) == [("hello", "a")]


def test_numbers_among_tokens_are_read_as_shown(workbook, convert):
    cells = ["up", (0.125, "0%"), (-2.5, "0.00"), (501, "00000"), (12345.0, "#,##0"), 7]
    result = convert(workbook([["token", "tag"], *([cell, "O"] for cell in cells)]), "ner")
    assert result.rows[0]["tokens"] == ["up", "13%", "-2.50", "00501", "12,345", "7"]
    assert "plain form" not in result.err


def test_cells_that_may_be_shown_otherwise_are_named(workbook, convert):
    cells = ["paid", (4, '"$"0.00'), (datetime.date(2024, 3, 1), "d-mmm")]
    for task, label in (("ner", "O"), ("classification", "a")):
        result = convert(workbook([["text", "label"], *([cell, label] for cell in cells)]), task)
        assert "A3 as 4, A4 as 2024-03-01" in result.err


def test_a_column_of_numbers_is_text_only_if_numbers_would_lose_something(workbook, convert):
    rows = [[(7, "000"), "a", 2.1, (0.125, "0%")], [(8, "000"), "b", (2.1, "0.00"), (0.5, "0%")]]
    path = workbook([["id", "text", "label", "share"], *rows])
    made = convert(path, "classification", "--keep", "share").rows
    assert [(row["id"], row["label"], row["share"]) for row in made] == [
        ("007", "2.1", 0.125),
        ("008", "2.10", 0.5),
    ]


@pytest.mark.parametrize(
    ("cell", "cause"), [("#NAME?", "shows the error #NAME?"), ("=A2", "has a formula with no")]
)
def test_a_token_with_no_value_makes_a_bad_record(cell, cause, workbook, convert):
    path = workbook([["token", "tag"], ["Ada", "B-PER"], [cell, "O"], [], ["Rain", "O"]])
    assert f"cell A3 {cause}" in convert(path, "ner").err
    assert [row["tokens"] for row in convert(path, "ner", "--on-error", "skip").rows] == [["Rain"]]


def test_a_formula_with_no_stored_value_matters_only_where_it_is_needed(workbook, convert):
    rows = [["text", "label", "length"], ["card lost", "card", "=LEN(A2)"]]
    assert pairs(convert(workbook(rows), "classification")) == [("card lost", "card")]
    result = convert(workbook([*rows, ["=A2", "=B2"]]), "classification")
    assert "cell A3 has a formula with no stored value" in result.err


def test_merged_cells_are_named(workbook, convert):
    path = workbook(LABELLED, lambda sheet: sheet.merge_cells("B2:B3"))
    assert "cell B3 is merged with others (B2:B3)" in convert(path, "classification").err
    titled = workbook([["Tickets"], *LABELLED], lambda sheet: sheet.merge_cells("A1:F1"))
    assert len(convert(titled, "classification").rows) == 3


def test_hidden_rows_are_read_with_a_notice(workbook, convert):
    path = workbook(LABELLED, lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True))
    result = convert(path, "classification")
    assert len(result.rows) == 3
    assert "1 hidden row, from row 3" in result.err


def test_strict_open_xml_is_named(workbook, convert):
    usual, strict = (
        "schemas.openxmlformats.org/spreadsheetml/2006",
        "purl.oclc.org/ooxml/spreadsheetml",
    )
    path = workbook(LABELLED, rewrite=lambda xml: xml.replace(usual, strict))
    assert "Strict Open XML" in convert(path, "classification").err


def test_a_row_past_excels_last_is_refused(workbook, convert):
    path = workbook(LABELLED, rewrite=lambda xml: xml.replace('<row r="4"', '<row r="1048577"'))
    assert "past Excel's limit of 1,048,576 rows" in convert(path, "classification").err


def test_a_far_column_counts_only_if_it_holds_something(workbook, convert):
    def paint(sheet):
        for number in range(1, 1500):
            sheet.cell(number, 16384).number_format = "0.0"

    rows = [LABELLED[0], *([f"text {n}", "a"] for n in range(1500))]
    assert len(convert(workbook(rows, paint), "classification").rows) == 1500
    path = workbook(rows, lambda sheet: sheet.cell(9, 16384, "stray"))
    assert "reaches out to XFD9" in convert(path, "classification").err
