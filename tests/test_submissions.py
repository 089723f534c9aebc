"""Who handed in what: downloads, folders, archives and rosters. No answer is run here."""

import io
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcourse.errors import CourseError
from agentcourse.teaching.grading import download
from agentcourse.teaching.grading.download import File, read_download
from agentcourse.teaching.grading.roster import read_roster
from agentcourse.teaching.grading.spreadsheets import as_csv, read_csv
from agentcourse.teaching.grading.students import owners
from agentcourse.teaching.lessons import lessons
from classroom import as_notebook, code_cells, graded, put, table

ONE, TWO = as_notebook(["setup('01')"]), as_notebook(["setup('02')"])
CANVAS_ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)
,,,,,Manual Posting
    Points Possible,,,,,10
"García, María",48213,S1,mgarcia,A,
"Hughes, Tom",48377,S2,thughes,A,9
"Hughes, Tom",48400,S3,thughes2,B,
"Student, Test",99999,,x,A,
"""


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def sorted_out(paths, roster=None, top="class"):
    """Each student's name, with a ? if it is in doubt, and the number of their files. A 02 in a path is lesson 02."""
    files = paths if isinstance(paths, dict) else {path: TWO if "02_" in path else ONE for path in paths}
    put("download.zip", zipped(files))
    if roster:
        put("roster.csv", roster)
    found = owners(read_download(Path("download.zip")), top, roster and read_roster(Path("roster.csv")))
    return {owner.name + "?" * bool(owner.doubts): len(owner.files) for owner in found}


LAYOUTS = [
    (["Monday/alice.ipynb", "Monday/bob.ipynb", "Tuesday/carol.ipynb"], {"alice": 1, "bob": 1, "carol": 1}),
    (["Red/alice.ipynb", "Red/bob.ipynb", "Blue/carol.ipynb"], {"alice": 1, "bob": 1, "carol?": 1}),
    (["Red/alice.ipynb", "Red/bob_02_tools_and_the_loop.ipynb"], {"alice?": 1, "bob?": 1}),
    (["alice/01.ipynb", "late/carol/01.ipynb", "late/dave/hw.ipynb"], {"alice": 1, "carol": 1, "dave": 1}),
    (["al/01_vanilla_llm.ipynb", "al/02_tools_and_the_loop.ipynb", "bo/notebooks/01.ipynb"], {"al": 2, "bo": 1}),
    (["Oslo/Ng/x/ferry.ipynb", "Oslo/Li/x/ferry.ipynb", "Oslo/Wu/x/ferry.ipynb"], {"Ng": 1, "Li": 1, "Wu": 1}),
    (["hw1/alice.ipynb", "hw2/alice_02_tools_and_the_loop.ipynb", "hw1/bob.ipynb"], {"alice": 2, "bob": 1}),
    (["Monday/al.ipynb", "Tuesday/al.ipynb"], {"al (Monday/al.ipynb)?": 1, "al (Tuesday/al.ipynb)?": 1}),
    (["s1.ipynb", "20471234.ipynb", "student 002.ipynb"], {"s1": 1, "20471234": 1, "student 002": 1}),
    (["exam_2027_11_al.ipynb", "exam_2027_12_bo.ipynb"], {"exam_2027_11_al": 1, "exam_2027_12_bo": 1}),
    (["Copy of 01_vanilla_llm.ipynb", "Copy of 01_vanilla_llm (1).ipynb"], {"Copy of 01_vanilla_llm?": 1, "Copy of 01_vanilla_llm (1)?": 1}),
    (["garciamaria_48213_9917342_x.ipynb", "hughestom_LATE_48377_9917990_x-1.ipynb", "hughestom_LATE_48377_9917991_y.ipynb"], {"garciamaria": 1, "hughestom": 2}),
    (["kimalex_11_5001_x.ipynb", "kimalex_12_5002_x.ipynb", "LATE_anon_Zq8x1_5003_x.ipynb"], {"kimalex (11)": 1, "kimalex (12)": 1, "anon_Zq8x1": 1}),
    (["Iris Müller_2210457_assignsubmission_file_/a.ipynb", "Iris Müller_2210457_assignsubmission_file/b/c.ipynb", "Bo Li_7_assignsubmission_file_a.ipynb"], {"Iris Müller": 2, "Bo Li": 1}),
    (["HW_1_j_lee_attempt_2027-01-04-10-00-00_a.ipynb", "HW_1_a_lee_attempt_2027-01-04-10-00-00_a.ipynb", "HW_1_a_lee_attempt_2027-01-05-09-00-00_a.ipynb"], {"j_lee": 1, "a_lee": 2}),
    (["Week 1/Ana Ruiz - 01_vanilla_llm.ipynb", "Week 1/Homework 1 - Bo Li.ipynb"], {"Ana Ruiz": 1, "Bo Li": 1}),
    (["Ana Ruiz - Ferry chat.ipynb", "Bo Li - Ferry chat.ipynb"], {"Ana Ruiz": 1, "Bo Li": 1}),
    (["Ferry chat - Ana Ruiz.ipynb", "Ferry chat - Bo Li.ipynb"], {"Ana Ruiz": 1, "Bo Li": 1}),
    (["ferry-submissions/ferry-ana-r/a.ipynb", "ferry-submissions/ferry-ana-r/02_b.ipynb", "ferry-submissions/ferry-bo/a.ipynb"], {"ana-r": 2, "bo": 1}),
    (["ferry-ana/.git/HEAD", "ferry-ana/a.ipynb", "ferry-bo/.git/HEAD", "ferry-bo/a.ipynb"], {"ana": 2, "bo": 2}),
    (["ana/agent-course/.git/HEAD", "ana/agent-course/a.ipynb", "bo/agent-course/.git/HEAD", "bo/agent-course/a.ipynb"], {"ana": 1, "bo": 1}),
    (["lab-submissions/lab-red/ana.ipynb", "lab-submissions/lab-red/bo.ipynb"], {"ana": 1, "bo": 1}),
    (["Ferry_3_100234_attempt_2027-01-04-10-00-00_a.ipynb", "Ferry_3_100235_attempt_2027-01-04-10-00-00_a.ipynb"], {"100234": 1, "100235": 1}),
    (["ana/ferry_1_100_x.ipynb", "bo/ferry_1_100_x.ipynb"], {"ana": 1, "bo": 1}),
    (["ruizana_11_5001_x.zip/Bo Li_7_assignsubmission_file_a.ipynb"], {"ruizana": 1}),
    (["ana/vanilla.ipynb", "ana/02_tools.ipynb", "bo/llm final.ipynb"], {"ana": 2, "bo": 1}),
    (["ana/ferry.ipynb", "ana/ferry v2.ipynb", "bo/chef.ipynb"], {"ana (ana/ferry.ipynb)?": 1, "ana (ana/ferry v2.ipynb)?": 1, "bo?": 1}),
]  # fmt: skip


@pytest.mark.parametrize(("paths", "expected"), LAYOUTS, ids=[paths[0] for paths, _ in LAYOUTS])
def test_a_layout(paths, expected):
    assert sorted_out(paths) == expected


PARTS = st.sampled_from(["alice", "Alice", "bob", "late", "Monday", "hw1", "Copy of x (1)", "x", "01", "A - b", "é"])


@given(st.sets(st.lists(PARTS, min_size=1, max_size=4).map("/".join), min_size=1, max_size=8))
def test_without_an_id_or_a_roster_no_two_notebooks_for_a_lesson_are_merged(paths):
    files = [File(f"{path}.ipynb", "work", lessons=[lessons()["01"]]) for path in paths]
    found = owners(files, "class", None)
    assert sorted(len(owner.files) for owner in found) == [1] * len(files)
    assert len({owner.name.casefold() for owner in found}) == len(files)


def test_blackboards_receipt_gives_the_name():
    start = "Take_home 1_mo_b_attempt_2027-01-04-10-00-00"
    files = {f"{start}.txt": "Name: Mo Bakr (mo_b)\r\nAssignment: Take_home 1", f"{start}_a.ipynb": ONE}
    assert sorted_out(files) == {"Mo Bakr": 2}


def test_a_roster_joins_by_id_or_whole_name_and_never_by_likeness():
    paths = ["garciamaria_48213_9917342_x.ipynb", "hughestom_48400_9917990_x.ipynb", "garciamaria_777_9917991_x.ipynb"]
    expected = {"García, María": 1, "Hughes, Tom (thughes)": 0, "Hughes, Tom (thughes2)": 1, "garciamaria?": 1}
    assert sorted_out(paths, CANVAS_ROSTER) == expected
    roster = "Name,Email\nAnn Lee,al7@example.org\nBo Li,\nBo Li,\nCy Ott,"
    paths = ["lee_ann_hw1.ipynb", "late/al7/x.ipynb", "Mary Ann Lee.ipynb", "Cy.ipynb", "li-bo.ipynb"]
    found = sorted_out(paths, roster)
    assert {name: count for name, count in found.items() if count} == {
        "Ann Lee": 2,
        "Mary Ann Lee?": 1,
        "Cy?": 1,
        "li-bo?": 1,
    }
    assert len(found) == 7
    paths = ["Cy Ott_1_assignsubmission_file/x.ipynb", "Cy Ott_2_assignsubmission_file/x.ipynb"]
    assert sorted_out(paths, "Name\nCy Ott") == {"Cy Ott (1)?": 1, "Cy Ott (2)?": 1, "Cy Ott (on the roster)": 0}
    roster = "Name,Alias\nCy Ott,Copy of work (1)\n```"
    assert sorted_out(["Copy of work (1).ipynb", "Copy of work.ipynb"], roster) == {"Cy Ott": 1, "Copy of work?": 1}
    roster = "Name,Alias\nCy Ott,late/Untitled3.ipynb\nBo Li,ana.ipynb"
    assert sorted_out(["late/Untitled3.ipynb", "ana.ipynb"], roster) == {"Cy Ott": 1, "Bo Li": 1}
    roster = '"identifier","github_username","github_id","name"\n"Cy Ott","c-o","5",""'
    assert sorted_out(["hw-c-o/x.ipynb"], roster, "hw-submissions") == {"Cy Ott": 1}


@pytest.mark.parametrize(
    "content",
    [
        b"Name,Email\nIris M\xc3\xbcller,im@example.org",
        "\ufeffClass list, spring\r\n\r\nE-MAIL; First Name ;Surname\r\n;;\r\nim@example.org;Iris;Müller\r\n".encode(),
        '"Last Name"\t"First Name"\t"Email"\n"Müller"\t"Iris"\t"im@example.org"\n'.encode("utf-16"),
        "sep=;\rname;email address\rIris\xa0Müller;im@example.org\rIris Müller;im@example.org\r".encode("cp1252"),
        "Name;Surname;Email\nIris;Müller;im@example.org",
        "Name;First name;Email\nMüller;Iris;im@example.org",
        "Name;Surname;Email\nIris Müller;Müller;im@example.org",
    ],
)
def test_a_roster_as_people_save_it(content):
    put("roster.csv", content)
    people = read_roster(Path("roster.csv")).people
    assert [(each.name, each.ids) for each in people] == [("Iris Müller", {"email": "im@example.org"})]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Ann Lee\nBo Li", "no row of headings"),
        ("Name\n", "nobody"),
        ("Name\nLee, Ann", "Row 2"),
        ("PK\3\4", "workbook"),
    ],
)
def test_a_roster_that_cannot_be_read_says_why(content, words):
    put("roster.csv", content)
    with pytest.raises(CourseError, match=words):
        read_roster(Path("roster.csv"))


@given(st.text(st.sampled_from("=+-@'\",;\n aü1"), min_size=1).map(str.strip).filter(bool))
def test_a_cell_is_never_a_formula_and_reads_back_the_same(text):
    with tempfile.TemporaryDirectory() as folder:
        put(path := Path(folder, "a.csv"), as_csv([["name", "comment"], ["x", text]]))
        assert table(path)[0]["comment"][0] not in "=+-@"
        assert read_csv(path, {"name", "comment"}, "")[1] == {2: ["x", text]}


def test_every_file_is_accounted_for(capsys):
    blank = as_notebook(code_cells("notebooks"))
    repository = {"c/notebooks/checks/01.py": "", "c/solutions/01.ipynb": blank, "c/notebooks/01.ipynb": blank}
    files = {
        "ana.zip": zipped({"inner.zip": zipped({"01.ipynb": blank}), "__MACOSX/._01.ipynb": "x"}),
        "bo.py": "\n# %%\n".join(code_cells("notebooks")),
        "cy.ipynb": "",
        "di.zip": "not a zip",
        "ed.rar": "x",
        "flo.zip": zipped(repository),
        "gus/01.IPYNB": "\ufeff" + blank,
        "gus/photo.png": "x",
        "hal/report.pdf": "x",
        "ivy.ipynb": as_notebook(["print('\ud800')"]),
    }
    for name, content in files.items():
        put(f"class/{name}", content)
    Path("class/link.ipynb").symlink_to("gus/01.IPYNB")
    graded("class")
    listed = table("out/files.csv")
    assert all(any(row["file"].startswith(name) for row in listed) for name in files)
    marked = {row["student"]: row["file"] for row in listed if row["outcome"] == "Marked."}
    assert list(marked) == ["ana", "bo", "flo", "gus"] and marked["flo"] == "flo.zip/c/notebooks/01.ipynb"
    assert len(marked) == sum(row["outcome"] == "Marked." for row in listed)
    summary = capsys.readouterr().out
    assert all(
        name in summary for name in ("cy.ipynb", "di.zip", "ed.rar", "hal/report.pdf", "ivy.ipynb", "link.ipynb")
    )
    assert "photo.png" not in summary and "unknown" not in table("out/gradebook.csv")[0]
    assert [row["Student"] for row in table("out/canvas.csv")] == ["Points Possible", *marked]


def test_archives_keep_their_limits(monkeypatch):
    deep = ONE
    for name in ("a.ipynb", "b.zip", "c.zip", "d.zip"):
        deep = zipped({name: deep})
    for name, limit in [("MAX_BYTES", 1000), ("MAX_INNER_BYTES", 5000), ("MAX_INNER_FILES", 3)]:
        monkeypatch.setattr(download, name, limit)
    files = {"deep.zip": deep, "bomb.zip": zipped({"a.ipynb": " " * 6000}), "big.ipynb": " " * 2000}
    files |= {"many.zip": zipped(dict.fromkeys("abcd", "")), "../../out.ipynb": ONE}
    put("class.zip", zipped(files))
    problems = {file.path.partition("/")[0]: file.problem for file in read_download(Path("class.zip"))}
    assert "3 deep" in problems["deep.zip"] and "over" in problems["big.ipynb"] and problems[".."] == ""
    assert "unpacks to over" in problems["bomb.zip"] and "unpacks to over" in problems["many.zip"]
    monkeypatch.setattr(download, "MAX_NOTEBOOKS", 4)
    with pytest.raises(CourseError, match="over 4 notebooks"):
        read_download(Path("class.zip"))
    monkeypatch.setattr(download, "MAX_TOTAL_BYTES", 100)
    with pytest.raises(CourseError, match="unpacks to over"):
        read_download(Path("class.zip"))
