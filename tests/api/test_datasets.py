import io
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import xlsxwriter

from approxlab.data.tables import load_table
from tests.server import eventually

RUNS = "Rig 4\n\nload;strain;alloy\nkN;%;\n1,5;0,25;steel\n2,5;-200;brass\n3,5;NA;steel\n"


def upload(server, body=RUNS, **query):
    response = server.api.post("/datasets", content=body, params={"name": "runs.csv"} | query)
    assert response.status_code == 201, response.text
    return "/datasets/" + response.json()["id"], response.json()


def detail(response, status):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()["detail"]


def files(server, path=""):
    return sorted((server.data_dir / "datasets").glob(path.removeprefix("/datasets/") + "*"))


def test_an_upload_says_what_was_understood(server):
    path, dataset = upload(server)
    assert server.call("GET", path) == dataset
    assert (dataset["name"], dataset["rows"], dataset["bytes"]) == ("runs.csv", 3, len(RUNS))
    fields = ("name", "kind", "unit", "missing", "mean", "min", "max")
    assert [[column[field] for field in fields] for column in dataset["columns"]] == [
        ["load", "number", "kN", 0, 2.5, 1.5, 3.5],
        ["strain", "number", "%", 1, -99.875, -200, 0.25],
        ["alloy", "category", None, 0, None, None, None],
    ]
    understood = {"separator": ";", "decimal": ",", "header_row": 3, "encoding": "utf-8"}
    assert understood.items() <= dataset["understood"].items()
    assert "Skipped above the data: row 1." in dataset["notes"]


def test_rows_come_in_pages_and_lines_as_they_were_written(server):
    path, _ = upload(server)
    assert server.call("GET", path + "/rows", offset=1, limit=5) == {
        "columns": ["load", "strain", "alloy"],
        "rows": [[2.5, -200, "brass"], [3.5, None, "steel"]],
        "offset": 1,
        "total": 3,
    }
    assert server.call("GET", path + "/rows", offset=3)["rows"] == []
    assert server.call("GET", path + "/lines", limit=3) == {
        "lines": ["Rig 4", "", "load;strain;alloy"],
        "cells": [["Rig 4"], [""], ["load", "strain", "alloy"]],
    }


def test_datasets_are_listed_newest_first_under_their_own_names(server):
    names = ["'; DROP TABLE datasets; --", "../../温度.csv"]
    for name in names:
        upload(server, name=name)
    page = server.call("GET", "/datasets", limit=2)
    assert [item["name"] for item in page["items"]] == names[::-1]
    later = server.call("GET", "/datasets", offset=1, limit=1)
    assert (later["items"], later["total"]) == (page["items"][1:], page["total"])


def test_pasted_cells_need_no_name(server):
    dataset = server.api.post("/datasets", content="x\ty\r\n1\t2\r\n3\t4").json()
    assert (dataset["name"], dataset["names"], dataset["rows"]) == ("pasted cells", ["x", "y"], 2)


def test_corrections_add_up_and_null_takes_one_back(server):
    path, _ = upload(server)
    server.call("PATCH", path, {"missing": ["-200"]})
    dataset = server.call("PATCH", path, {"kinds": {"load": "category"}})
    assert dataset["options"] == {"missing": ["-200"], "kinds": {"load": "category"}}
    assert server.call("GET", path + "/rows")["rows"][1] == ["2,5", None, "brass"]
    assert server.call("PATCH", path, {"missing": None})["revision"] == 3
    assert server.call("GET", path + "/rows")["rows"][1] == ["2,5", -200, "brass"]


def test_a_question_is_answered_by_sending_a_choice(server):
    path, dataset = upload(server, "day,y\n01/02/2024,1\n01/03/2024,2\n")
    for choice in dataset["questions"][0]["choices"]:
        assert server.call("PATCH", path, choice["options"])["questions"] == []
        first = {"day_first": "2024-02-01", "month_first": "2024-01-02"}
        rows = server.call("GET", path + "/rows")["rows"]
        assert rows[0][0] == first[choice["options"]["date_order"]]


def test_another_sheet_drops_what_was_said_of_the_last(server):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        for name in ("a", "b"):
            book.add_worksheet(name).write_column(0, 0, [f"{name} value", 1, 2, 3])
    path, _ = upload(server, content.getvalue(), name="two.xlsx")
    server.call("PATCH", path, {"kinds": {"a value": "category"}})
    assert server.call("PATCH", path, {"sheet": "a"})["columns"][0]["kind"] == "category"
    dataset = server.call("PATCH", path, {"sheet": "b"})
    assert (dataset["names"], dataset["options"]) == (["b value"], {"sheet": "b"})


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ({"seperator": ";"}, "seperator"),
        ({"separator": "ab"}, "one ASCII character"),
        ({"encoding": "rot13"}, "no such text encoding"),
        ({"encoding": "unicode_escape"}, "no such text encoding"),
        ({"encoding": "utf-16"}, "lacks the mark that utf-16 starts with"),
        ({"header_row": 99}, "the last row is 7"),
        ({"kinds": {"lode": "text"}}, "no column 'lode'"),
    ],
)
def test_a_bad_correction_changes_nothing(server, patch, cause):
    path, dataset = upload(server)
    before = files(server, path)
    assert cause in detail(server.api.patch(path, json=patch), 422)
    assert (server.call("GET", path), files(server, path)) == (dataset, before)


def test_corrections_at_the_same_time_are_all_kept(server):
    path, _ = upload(server)
    patches = [{"missing": ["-200"]}, {"decimal": ","}, {"separator": ";"}]
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda patch: server.call("PATCH", path, patch), patches))
    assert server.call("GET", path)["options"] == patches[0] | patches[1] | patches[2]
    assert len(files(server, path)) == 2


def test_a_linked_table_outlives_correction_and_deletion(server, tmp_path):
    path, _ = upload(server)
    [table] = (file for file in files(server, path) if file.suffix == ".table")
    os.link(table, tmp_path / "kept")
    server.call("PATCH", path, {"missing": ["-200"]})
    assert server.api.delete(path).status_code == 204
    assert files(server, path) == []
    assert load_table(tmp_path / "kept")["strain"].cells() == [0.25, -200, None]
    for method, end in [("GET", ""), ("DELETE", ""), ("PATCH", ""), ("GET", "/rows")]:
        assert "no dataset" in detail(server.api.request(method, path + end, json={}), 404)


@pytest.mark.parametrize(
    ("body", "query", "cause"),
    [
        (b"", {}, "empty"),
        (b"%PDF-1.7", {}, "PDF"),
        (b"a,b,c\n1,2,3\n4,5", {}, "cut short"),
        (RUNS, {"decimal": ";"}, "decimal"),
        (RUNS, {"nmae": "x"}, "nmae"),
    ],
)
def test_a_refused_upload_leaves_nothing(server, body, query, cause):
    before = files(server)
    assert cause in detail(server.api.post("/datasets", content=body, params=query), 422)
    assert files(server) == before


def test_a_form_is_refused_with_the_right_way_to_send(server):
    response = server.api.post("/datasets", files={"file": RUNS.encode()})
    assert "--data-binary" in detail(response, 415)


def test_options_can_come_with_the_upload(server):
    body = "длина;вес\n1;2\n".encode("cp1251")
    assert upload(server, body, encoding="cp1251", header_row=1)[1]["names"] == ["длина", "вес"]


def test_a_broken_off_upload_leaves_nothing(server):
    before = files(server)
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(
            b"POST /api/v1/datasets HTTP/1.1\r\nHost: localhost\r\n"
            b"Content-Length: 999\r\n\r\na,b\n1,2\n"
        )
        eventually(lambda: files(server) != before)
    assert eventually(lambda: files(server) == before)
