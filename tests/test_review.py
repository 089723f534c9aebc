"""From marks to the gradebook: the open part, what a person enters, and what goes back to the class."""

import csv
import json
import threading
from pathlib import Path

import httpx2
import pytest
from bs4 import BeautifulSoup

from agentcourse.cli import main
from agentcourse.teaching.grading.server import ReviewServer
from classroom import as_notebook, graded, put, table, take_home

IRIS = "class/Iris Müller_2210457_assignsubmission_file_/work.ipynb"
FULL = {"Voice": ("3", "=Yours, <b>clearly</b>."), "Labels": ("2,5", ""), "Calibration": ("0", "No interval.")}


def page(name="review.html"):
    return BeautifulSoup(Path("out", name).read_bytes(), "html.parser")


def edit(name, change):
    """As in a spreadsheet that saves with semicolons."""
    rows = [change(row) or row for row in table(f"out/{name}")]
    with open(f"out/{name}", "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def give(students):
    def change(row):
        if marks := students.get(row["student"], {}).get(row["criterion"]):
            row["points"], row["comment"] = marks

    edit("marks.csv", change)


def totals():
    return {row["student"]: row["T3 total of 20"] for row in table("out/gradebook.csv")}


def test_the_open_part_is_shown_whole_wherever_it_is_written():
    outputs = [
        {"output_type": "stream", "text": ["printed\n"]},
        {"data": {"text/plain": "<Run>", "text/html": "<div>user<details><summary>tool</summary>fol<b>d</b>ed</details></div><script>x</script>"}},
        {"data": {"text/html": "<style>td {}</style><table>\n<tr>\n<th><div>port</div></th>\n<th>gates<tr><td>Holm<td>1</table>after"}},
        {"data": {"image/png": "AAAA\n", "text/plain": "<Figure>"}},
        {"ename": "KeyError", "evalue": "", "traceback": ["\x1b[31mKeyError\x1b[0m: 'k'"]},
        7,
    ]  # fmt: skip
    book = take_home("## Rubric thoughts\nMy last word.", {"cell_type": "code", "source": "run()", "outputs": outputs})
    put("class/ana.ipynb", book.replace("## The open part", "## What I did\\nIn the heading's cell."))
    graded("class")
    work = page().select_one(".work")
    assert all(
        words in work.text for words in ("In the heading's cell.", "My last word.", "run()", "printed", "damaged")
    )
    assert "user\ntool\nfolded" in work.text and "KeyError: 'k'" in work.text and "import random" not in work.text
    assert "port | gates\nHolm | 1\nafter" in work.text and "td {}" not in work.text
    assert [each["src"] for each in work.select("img")] == ["data:image/png;base64,AAAA"]
    assert [each.text for each in page().select("legend")] == ["Voice", "Labels", "Calibration", "Overall"]


def test_marks_reach_every_file_and_survive_a_roster_a_new_download_and_a_new_version(capsys):
    put(IRIS, take_home("Mine.", solved=True))
    put("class/bo.ipynb", take_home("Also mine."))
    graded("class")
    assert totals() == {"bo": "", "Iris Müller": ""} and table("out/moodle-T3.csv") == []
    give({"Iris Müller": FULL, "bo": {"Overall": ("7", "Agreed by mail.")}})

    put(
        "roster.csv",
        "First name,Surname,Email\nIris,Müller,im@example.org\nBo,Li,bo@example.org\nCy,Ott,cy@example.org",
    )
    Path("class/bo.ipynb").rename("class/Li, Bo.ipynb")
    graded("class", "--roster", "roster.csv")
    assert totals() == {"Bo Li": "7", "Cy Ott": "", "Iris Müller": "8.5"}
    assert "nothing handed in: Cy Ott" in capsys.readouterr().out
    assert [path.name for path in sorted(Path("out/feedback").glob("*.txt"))] == [
        "Bo Li.txt",
        "Cy Ott.txt",
        "Iris Müller.txt",
    ]
    assert all(words in page("feedback/Iris Müller.html").text for words in ("8.5 of 20", FULL["Voice"][1], "3 of 3"))
    assert "Agreed" not in page("feedback/Iris Müller.html").text
    assert Path("out/gradebook.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    canvas = [list(row.values()) for row in table("out/canvas.csv")]
    assert [(row[0], row[5]) for row in canvas] == [("Points Possible", "20"), ("Bo Li", "7"), ("Iris Müller", "8.5")]
    iris = table("out/moodle-T3.csv")[1]
    assert (iris["Identifier"], iris["Email address"], iris["Grade"]) == (
        "Participant 2210457",
        "im@example.org",
        "8.5",
    )
    assert "&lt;b&gt;clearly" in iris["Feedback comments"]

    put(IRIS, take_home("Mine, and better."))
    Path("class/Li, Bo.ipynb").rename("away.ipynb")
    for _ in range(2):
        graded("class")
        summary = capsys.readouterr().out
        assert "T3 has changed since you marked it" in summary and "Bo Li, T3 fit nothing" in summary
        assert totals() == {"Iris Müller": "5.5"}
    Path("away.ipynb").rename("class/bo.ipynb")
    graded("class")
    assert totals()["bo"] == "7"


def test_marks_follow_a_nameless_notebook_when_the_copies_are_numbered_anew():
    put("class/Copy of work.ipynb", take_home("First."))
    graded("class")
    give({"Copy of work": {"Overall": ("9", "")}})
    put("class/Copy of work (1).ipynb", take_home("First."))
    put("class/Copy of work.ipynb", take_home("Second."))
    graded("class")
    assert totals() == {"Copy of work": "", "Copy of work (1)": "9"}


@pytest.mark.parametrize("points", ["4", "-1", "nan", "three"])
def test_points_that_cannot_be_right_stop_everything(points, capsys):
    put("class/ana.ipynb", take_home("Mine."))
    graded("class")
    give({"ana": {"Voice": (points, "Keep me.")}})
    assert main(["grade", "class", "--out", "out", "--no-sandbox"]) == 1
    assert "Row 2 of" in capsys.readouterr().err and "Keep me." in Path("out/marks.csv").read_text()


def test_what_was_typed_into_another_file_is_kept(capsys):
    put("class/ana.ipynb", take_home("Mine."))
    graded("class")
    edit("gradebook.csv", lambda row: {**row, "oral": "B+"})
    put("out/feedback/ana.txt", "Well done.")
    put("class/bo.ipynb", take_home("Mine too."))
    graded("class")
    assert [row["oral"] for row in table("out/gradebook.csv")] == ["B+", ""]
    assert Path("out/feedback/ana.txt").read_text() == "Well done."
    give({"ana": FULL})
    graded("class")
    assert table("out/gradebook.csv")[0]["oral"] == "B+" and Path("out/feedback/ana_0.txt").read_text() == "Well done."
    assert "as ana_0.txt" in capsys.readouterr().out


def test_the_same_wrong_answer_is_read_once_and_names_stay_text():
    answers = {
        "=1+1 <img src=x>": "def estimate_tokens(text):\n    n = len(text)  # <script>\n    return n // 4",
        "bo": "def estimate_tokens(words):\n    size = len(words)\n\n    return size//4",
        "cy": "def estimate_tokens(text):\n    n = len(text)\n    return n // 5",
    }
    for name, code in answers.items():
        put(f"class/{name}.ipynb", as_notebook([code, "check('00.1', estimate_tokens)"]))
    assert graded("class")[0]["submission"].startswith("'=")
    review = page()
    section = review.find(id=review.select_one("ol a")["href"][1:]).parent
    assert "Estimate tokens" in section.h3.text and "Usual mistake" in section.text
    assert [each.text.split() for each in section.select("summary")] == [["failed", "2", "students"], ["failed", "cy"]]
    assert not review.select("script, img")
    assert all(review.find(id=link["href"][1:]) for link in review.select("a[href^='#']"))


def test_the_server_saves_only_for_its_own_page_and_the_work_that_it_showed():
    put("class/ana.ipynb", take_home("Mine."))
    graded("class")
    with ReviewServer(Path("out")) as server, httpx2.Client(trust_env=False) as client:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        box = BeautifulSoup(client.get(server.address).text, "html.parser").select("fieldset")[-1]
        entry = {name: box[f"data-{name}"] for name in ("sheet", "version", "criterion")} | {"comment": "Fine."}

        def send(points, address=server.address):
            return client.post(address, content=json.dumps({**entry, "points": points}))

        assert send("1", server.address[:-1]).status_code == 404 and "0 to 20" in send("21").text
        assert totals() == {"ana": ""}
        assert send("12").text == "12" and totals() == {"ana": "12"}
        put("class/ana.ipynb", take_home("Changed."))
        graded("class")
        assert "Reload" in send("13").text and totals() == {"ana": "12"}
        server.shutdown()
