"""Separators, encodings, and where the table lies in a text file."""

import pytest

from approxlab.data.tables import text
from approxlab.schema import Limits, Refused

XY = {"x": [1.5, 2, 3.25], "y": [10, -20, 30]}
BODY = "1.5,10\n2,-20\n3.25,30\n"
NUMBERED = {"column 1": XY["x"], "column 2": XY["y"]}

SAME = {
    "clean": "x,y\n" + BODY,
    "no last line end": "x,y\n" + BODY.strip(),
    "windows": "\ufeffx,y\r\n1.5,10\r\n2,-20\r\n3.25,30\r\n\x1a",
    "old mac": "x,y\r1.5,10\r2,-20\r3.25,30\r",
    "semicolons": "x;y\n1,5;10\n2;-20\n3,25;30\n",
    "tabs": "x\ty\n1,5\t10\n2\t-20\n3,25\t30\n",
    "spaces": "  x    y\n 1.5  10\n2 -20\n  3.25\t30 \n",
    "spaces and decimal commas": "x y\n1,5 10\n2 -20\n3,25 30\n",
    "padded": "x , y\n1.5, 10\n 2 , -20\n3.25, 30\n",
    "quoted": '"x","y"\n"1,5","10"\n"2", "-20"\n"3,25","30"\n',
    "markdown": "| x | y |\n|---:|:---|\n| 1.5 | 10 |\n| 2 | -20 |\n| 3.25 | 30 |\n",
    "underlined": "x     y\n----  ---\n1.5   10\n2     -20\n3.25  30\n",
    "excel's hint": "sep=:\nx:y\n1.5:10\n2:-20\n3.25:30\n",
    "trailing separators": "x,y,,\n1.5,10,,\n2,-20,,\n3.25,30,,\n,,,\n",
    "separator after data only": "x,y\n1.5,10,\n2,-20,\n3.25,30,\n",
    "title": "Tensile test, rig 4, March\n\nx,y\n" + BODY,
    "padded title": "Tensile test,\n,\nx,y\n" + BODY,
    "settings": "Operator,Kim\nGain,5\nRate,100\nRange,2\nFilter,50\n\nx,y\n" + BODY,
    "numeric settings": "Gain,5\nRate,100\nRange,2\nFilter,50\nx,y\n" + BODY,
    "section": "[Data]\nx,y\n" + BODY,
    "numpy": "# x y\n1.5e+00 1e+01\n2e+00 -2e+01\n3.25e+00 3e+01\n",
    "numpy with commas": "# made today\n# x,y\n" + BODY,
    "labelled header": "Model: y = b1 * x\n\nData:  x   y\n 1.5 10\n 2 -20\n 3.25 30\n",
    "header in another dialect": '"  x    y"\n' + BODY,
    "units": "x,y\n[mm],[N]\n" + BODY,
    "no units": "x,y\n-,-\n" + BODY,
    "one unit": "x,y\n,N\n" + BODY,
    "logger": "TOA5,CR1000,7\nx,y\nm,degC\nAvg,Smp\n" + BODY,
    "gap under the header": "x,y\n\n\n" + BODY,
    "empty rows": "x,y\n1.5,10\n\n2,-20\n,\n3.25,30\n\n",
    "comments": "x,y\n1.5,10\n# 9,9\n2,-20\npump off\n3.25,30\n",
    "joined files": "x,y\nmm,N\n1.5,10\n\ufeffx,y\nmm,N\n2,-20\n3.25,30\n",
    "total": "x,y\n" + BODY + "Total,20\n",
    "footer": "x,y\n" + BODY + "\nExported by Rig 4, all rights reserved",
    "second table": "x,y\n" + BODY + "\nmean,sd\n5,6\n",
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, cells, content):
    assert cells(read(content)) == XY


@pytest.mark.parametrize("above", ["", "My results\n", "# Source: rig\n# Exported: today\n", "7\n"])
def test_columns_without_a_header_are_numbered(read, cells, above):
    table = read(above + BODY)
    assert cells(table) == NUMBERED
    assert table.understood["header_row"] == 0


LAYOUTS = {
    "one column": ("flow rate\n1.5\n2\n", {"flow rate": [1.5, 2]}),
    "one column of decimal commas": ("x\n1,5\n2\n3,25\n", {"x": XY["x"]}),
    "one column of labels": ("alloy\ncast iron\nsteel\n", {"alloy": ["cast iron", "steel"]}),
    "a remark between runs": (
        "x,y,z\n1,2,3\n\nsecond run,hot,\n4,5,6\n7,8,9\n",
        {"x": [1, None, 4, 7], "y": [2, None, 5, 8], "z": [3, None, 6, 9]},
    ),
    "max as a name": ("who,x\nAnn,1\nMax,2\n", {"who": ["Ann", "Max"], "x": [1, 2]}),
    "pandas' numbers": ("0,1,2\n0.5,7,1\n", {"0": [0.5], "1": [7], "2": [1]}),
    "a date and its time under one name": (
        "at x\n2024-01-31 10:00 5\n",
        {"at": ["2024-01-31T10:00:00"], "at time": [10], "x": [5]},
    ),
    "one row": ("a,b\n1,5\n", {"a": [1], "b": [5]}),
    "only words": ("a,b\nx,y\nz,w\n", {"a": ["x", "z"], "b": ["y", "w"]}),
    "names like units": ("t,m\ns,g\n1,2\n", {"t": [1], "m": [2]}),
    "names with digits": ("Run 1,Run 2\n1,2\n3,4\n", {"Run 1": [1, 3], "Run 2": [2, 4]}),
    "repeated names": ("a,a,\n1,2,3\n", {"a": [1], "a (2)": [2], "column 3": [3]}),
    "a name with its unit": ("# rig 4\nT (°C),by\n1,Kim\n", {"T (°C)": [1], "by": ["Kim"]}),
    "a percent sign": ("% fat,# of runs\n1,2\n", {"% fat": [1], "# of runs": [2]}),
    "groups": (
        "id,hot,,cold,\n,mean,sd,mean,sd\n1,2,3,4,5\n",
        {"id": [1], "hot mean": [2], "hot sd": [3], "cold mean": [4], "cold sd": [5]},
    ),
    "years": (
        "land,2019,2020\nA,5,6.5\nB,7,9\n",
        {"land": ["A", "B"], "2019": [5, 7], "2020": [6.5, 9]},
    ),
    "wavelengths": (
        "fat,400.5,401\n1,5,6\n2,7,9\n",
        {"fat": [1, 2], "400.5": [5, 7], "401": [6, 9]},
    ),
    "r's row names": (
        '"x" "y"\n"1" 5 6\n"2" 7 8\n',
        {"column 1": [1, 2], "x": [5, 7], "y": [6, 8]},
    ),
    "names with spaces": (
        "Flow rate  Temp (C)\n1 2\n3 4\n",
        {"Flow rate": [1, 3], "Temp (C)": [2, 4]},
    ),
    "aligned with blanks": (
        "a    b    c\n1    2    3\n4         6\n7    8    9\n",
        {"a": [1, 4, 7], "b": [2, None, 8], "c": [3, 6, 9]},
    ),
    "aligned with two-word labels": (
        'alloy       x\ncast iron   1\n"steel"     2\nmild steel  3\n',
        {"alloy": ["cast iron", "steel", "mild steel"], "x": [1, 2, 3]},
    ),
    "labels with numbers": (
        "name,x\nBatch 1,5\nBatch 2,6\n",
        {"name": ["Batch 1", "Batch 2"], "x": [5, 6]},
    ),
    "labels with commas": (
        "name;x\nKim, J, 3;5\nLee, A, 4;6\n",
        {"name": ["Kim, J, 3", "Lee, A, 4"], "x": [5, 6]},
    ),
    "labels with a hash": ("id,x\n#1,5\n#2,6\n", {"id": ["#1", "#2"], "x": [5, 6]}),
    "inches": ('size,x\n5" pipe,1\n6" pipe,2\n', {"size": ['5" pipe', '6" pipe'], "x": [1, 2]}),
    "a label like a summary": (
        "grade,x\nAverage,1\nGood,2\nAverage,3\n",
        {"grade": ["Average", "Good", "Average"], "x": [1, 2, 3]},
    ),
    "rows with a label alone": (
        "kind,x,y\na,,\nb,1,2\nb,NA,NA\na,3,4\na,NA,NA\nb,,\n",
        {
            "kind": list("abbaab"),
            "x": [None, 1, None, 3, None, None],
            "y": [None, 2, None, 4, None, None],
        },
    ),
    "a spoilt first number": (
        "<0.5,1\n2,3\n4,5\n",
        {"column 1": [None, 2, 4], "column 2": [1, 3, 5]},
    ),
    "a first row that is missing": ("x,y\nNA,NA\n1,2\n", {"x": [None, 1], "y": [None, 2]}),
    "a first row of failed readings": (
        "id,x,y\na,ERR,ERR\nb,1,2\nc,3,4\nd,5,6\n",
        {"id": list("abcd"), "x": [None, 1, 3, 5], "y": [None, 2, 4, 6]},
    ),
    "failed readings in a run": (
        "x,y\n1,2\n3,4\n,\nERR,ERR\nERR,ERR\n5,6\n7,8\n9,1\n",
        {"x": [1, 3, None, None, 5, 7, 9], "y": [2, 4, None, None, 6, 8, 1]},
    ),
}


@pytest.mark.parametrize(("content", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(read, cells, content, expected):
    assert cells(read(content)) == expected


def test_every_row_that_is_left_out_is_named(read):
    table = read("Title\nx,y\nmm,N\n1,2\n\n# off\n3,4,5\nx,y\n6,7\n8,9\nSum,18\n")
    assert table["x"].cells() == [1, 6, 8]
    assert (table["x"].unit, table["y"].unit) == ("mm", "N")
    assert [note.split(":")[0] for note in table.notes[2:]] == [
        f"Skipped row {row}" for row in (5, 8, 6, 11, 7)
    ]
    assert table.notes[:2] == ["Skipped above the data: row 1.", "Row 3 gives the units."]


def test_a_short_row_is_padded_only_where_separators_place_its_cells(read):
    table = read("a,b,c\n1,2,3\n4,5\n6,7,8\n")
    assert table["c"].cells() == [3, None, 8]
    assert "row 3" in table.notes[0]
    table = read("a b c\n1 22 3\n444 5\n66 7 8\n")
    assert table["a"].cells() == [1, 66]
    assert "Skipped row 3: fewer cells" in table.notes[0]


def test_a_quoted_cell_may_cross_lines_and_blocks(read, monkeypatch):
    monkeypatch.setattr(text.Text.blocks, "__defaults__", (8,))
    table = read('n,note\n1,"a, ""b""\nc\nd"\n2,e\n3,f\n', kinds={"note": "text"})
    assert table["note"].cells() == ['a, "b"\nc\nd', "e", "f"]
    assert table.notes == ["A quoted cell runs over several lines in row 2."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_common_encodings_are_recognised(read, encoding):
    table = read(("T (°C);Größe µm\r\n" + "1,5;2\r\n" * 30).encode(encoding))
    assert (table.names, table.columns[0].unit) == (["T (°C)", "Größe µm"], "°C")


def test_an_accent_far_down_a_file_decides_its_encoding(read):
    content = "place,x\n" + "Paris,1\n" * 40_000 + "Orléans,2\n"
    assert list(read(content.encode("cp1252"))["place"].levels) == ["Orléans", "Paris"]


@pytest.mark.parametrize(("name", "encoding"), [("Давление", "cp1251"), ("温度", "cp932")])
def test_other_code_pages_are_offered_with_a_sample(read, name, encoding):
    content = f"{name},x\n1,2\n".encode(encoding)
    [choice] = (c for c in read(content).questions[0].choices if name in c["label"])
    assert read(content, **choice["options"]).names == [name, "x"]


def test_bytes_that_the_given_encoding_lacks_are_pointed_out(read):
    assert "not utf-8" in read("é,x\n1,2\n".encode("cp1252"), encoding="utf-8").notes[0]


def test_a_line_that_is_one_number_or_two_is_asked_about(read, cells):
    table = read("1,5\n2,25\n")
    assert cells(table) == {"column 1": [1, 2], "column 2": [5, 25]}
    other = table.questions[0].choices[1]["options"]
    assert cells(read("1,5\n2,25\n", **other)) == {"column 1": [1.5, 2.25]}


def test_the_users_header_row_and_separator_are_obeyed(read, cells):
    assert cells(read("1,2\n3,4\n", header_row=1, separator=",")) == {"1": [3], "2": [4]}
    assert cells(read("a~b\n1~2\n", separator="~")) == {"a": [1], "b": [2]}
    assert cells(read("a b  c\n1 2  3\n", separator="fixed")) == {"a": [1], "b": [2], "c": [3]}
    assert cells(read("p,q\n5,6\n" * 400 + "x;y\n1;2\n", header_row=801)) == {"x": [1], "y": [2]}
    assert read("a,b\nc,d\n", header_row=0).rows == 2
    assert read("x,y\n1,2\n3,4\n5,6\n", header_row=0)["column 1"].cells() == [1, 3, 5]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (" \r\n\n", "empty"),
        (",,\n,,\n", "every cell is empty"),
        ("x,y\n", "no rows of data"),
        ("x,y,z\n1,2,3\n4,5,6\n7,8", "middle of row 4"),
        ('x,y\n1,"a"\n2,"b', "Row 3 opens a quotation mark"),
        ("x,y\n1,5,2,25\n1,75,3,5\n", "2 names, but the rows below have 4 cells"),
        ("x,y\n1,234.5,7\n1,345.5,8\n", "2 names, but the rows below have 3 cells"),
        ('{"x": [1, 2]}', "JSON"),
        ("<!DOCTYPE html><p>1,2", "web page"),
        (b"\x89PNG\r\n\x1a\n", "picture"),
        (b"\x1f\x8b\x08", "archive"),
        (bytes(range(256)) * 9, "neither text"),
        (
            "".join(f"Line {c} of a letter{', it seems' * (c > 'f')}.\n" for c in "abcdefghijklm"),
            "not a table",
        ),
        ("1" * 2**21, "a line has over"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_a_whole_table_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(Refused, match=f"Cannot read 'data.csv'. .*{cause}"):
        read(content)


@pytest.mark.parametrize(
    ("limit", "size"),
    [("max_rows", 4), ("max_columns", 3), ("max_cells", 12), ("max_upload_bytes", 30)],
)
def test_a_file_may_reach_a_limit_but_not_pass_it(read, limit, size):
    content = "a,b,c\n" + "1,2,3\n" * 4
    assert read(content, limits=Limits(**{limit: size})).rows == 4
    with pytest.raises(Refused, match=f"APPROXLAB_{limit.upper()}"):
        read(content, limits=Limits(**{limit: size - 1}))


def test_a_very_wide_file_is_refused_by_its_first_rows(read):
    with pytest.raises(Refused, match=r"31,000 columns.*MAX_COLUMNS"):
        read((",".join(map(str, range(31_000))) + "\n") * 3)


def test_reading_stops_soon_after_the_limit_on_rows(read):
    with pytest.raises(Refused, match=r"MAX_ROWS.*stopped there"):
        read("a,b\n" + "1.5,2\n" * 500_000 + '1,"', limits=Limits(max_rows=10))
