"""Tables out to other tools, and back in from them."""

import io
import re
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.errors import UserError
from blogquality.exports.arff import write_arff
from blogquality.tables.arff import read_arff
from blogquality.tables.reading import read_table
from blogquality.tables.seeds import read_seeds

from support import write_blogs

TITLE = "It's 50% done, {really}"


def german(text):
    return re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";"))


SAVED = {
    "semicolons and decimal commas": lambda text: german(text).encode("utf-8-sig"),
    "unicode text": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "quoted decimal commas": lambda text: re.sub(r"(?<=,)(\d+)\.(\d+)", r'"\1,\2"', text).encode(),
    "a hint, a title and empty rows": lambda text: (
        f"sep=;\nMy blogs;;\n\n{german(text)};;;\n".encode()
    ),
    "truth in words": lambda text: (
        text.replace(",1\n", ",WAHR\n").replace(",0\n", ",FALSCH\n").encode()
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_saved_by_a_spreadsheet_reads_the_same(tmp_path, form):
    clean = write_blogs(tmp_path / "clean.csv")
    (tmp_path / "saved.csv").write_bytes(SAVED[form](clean.read_text()))
    pd.testing.assert_frame_equal(read_table(tmp_path / "saved.csv"), read_table(clean))


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("feed_mean_gap_days", "03. Nov"),
        ("feed_mean_gap_days", "12.05.2024"),
        ("feed_mean_gap_days", "6.901.781"),
        ("feed_regularity", "4236"),
        ("feed_entry_count", "1.234"),
        ("my_own_column", "01-May"),
    ],
)
def test_a_damaged_column_is_named(tmp_path, column, cell):
    path = write_blogs(
        tmp_path / "t.csv", **{column: lambda row: cell if row["title"] == "Blog 3" else 1}
    )
    with pytest.raises(UserError, match=f"line 5: the column {column} is damaged"):
        read_table(path)


def test_xlsx_has_typed_cells_and_no_formulas(cli):
    write_blogs(
        "t.csv",
        2,
        feed_mean_gap_days=lambda row: 3.11 if row["label"] == "good" else 12.05,
        title="=1+1",
    )
    cli("export", "t.csv", "--format", "xlsx", "--out", "t.xlsx")
    sheet = openpyxl.load_workbook("t.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["G"][1:]] == [(3.11, "n"), (12.05, "n")]
    assert (sheet["C2"].value, sheet["C2"].data_type) == ("=1+1", "s")


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_exports_read_back_whole_under_the_thesis_names(cli, kind):
    write_blogs("t.csv", title="-Зимний лес")
    cli("export", "t.csv", "--out", f"out.{kind}", "--names", "thesis")
    theirs = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}[kind](
        f"out.{kind}"
    )
    assert (theirs.columns[0], theirs["MeanFeedUpdateIntervall"].isna().sum()) == ("url", 9)
    assert not Path(f"out.{kind}").read_bytes().startswith(b"\xef\xbb\xbf")
    pd.testing.assert_frame_equal(read_table(Path(f"out.{kind}")), read_table(Path("t.csv")))


def test_an_opml_export_is_a_seed_list(cli):
    write_blogs("t.csv", 2, title='<"a" & b>')
    cli("export", "t.csv", "--out", "t.opml")
    assert [(s.url, s.feed_url) for s in read_seeds("t.opml")][1] == (
        "http://blog0-1.test/",
        "http://blog1.test/feed?a&b",
    )


@pytest.fixture
def arff_pair(cli):
    write_blogs(
        "de.csv",
        language="de",
        title=TITLE,
        comment_listed_count=3,
        table_first_row_color="#ff0000",
    )
    flipped = {"label": lambda row: "bad" if row["label"] == "good" else "good"}
    write_blogs(
        "ru.csv",
        seed=1,
        language="xx",
        comment_listed_count=None,
        table_first_row_color=None,
        **flipped,
    )
    for name in ("de", "ru"):
        cli("export", f"{name}.csv", "--format", "arff", "--out", f"{name}.arff")
    return [Path(f"{name}.arff").read_text().split("@data\n") for name in ("de", "ru")]


def test_arff_headers_do_not_depend_on_the_rows(cli, arff_pair):
    (header, _), (other, rows) = arff_pair
    assert header == other
    assert header.startswith("@relation")
    assert header.endswith("@attribute label {bad,good}\n\n")
    assert "@attribute comment_listed_count numeric" in header
    assert "string" not in header
    assert re.match(r"other,.*,\?,\?,bad\n", rows)
    cli("export", "de.csv", "--out", "text.arff", "--keep-text")
    assert set(read_table(Path("text.arff"))["title"]) == {TITLE}


def test_weka_trains_on_one_export_and_tests_on_another(weka, cli, arff_pair):
    def run(*words):
        return subprocess.run([*weka, *words], capture_output=True, text=True, check=True).stdout

    printed = run("weka.classifiers.trees.J48", "-t", "de.arff", "-T", "ru.arff")
    assert re.search(r"Error on test data.*Total Number of Instances +60", printed, re.S)
    assert cli("train", "de.arff", "--model", "j48", "--out", "m", "--json")["tree"] in printed
    cli("export", "de.csv", "--out", "text.arff", "--keep-text")
    assert "Num Instances:  60" in run("weka.core.Instances", "text.arff")


@given(
    st.lists(
        st.tuples(
            st.text("a'\"\\%,{} ?\n\té"),
            st.none() | st.integers(-(10**9), 10**9).map(lambda n: n / 64),
        ),
        min_size=1,
    )
)
def test_arff_round_trips(rows):
    texts, numbers = zip(*rows, strict=True)
    frame = pd.DataFrame(
        {
            "a b": pd.Series(texts, dtype=object),
            "c": pd.Categorical(texts),
            "n": pd.Series(numbers, dtype=float),
        }
    )
    write_arff(frame, file := io.StringIO())
    pd.testing.assert_frame_equal(read_arff(file.getvalue(), "x"), frame)


def test_sparse_and_faulty_arff():
    head = "@RELATION r\n@attribute n REAL % note\n@attribute c { a , 'b c'}\n@data\n"
    assert read_arff(head + "{1 'b c'}\n{0 2}", "x").to_numpy().tolist() == [[0, "b c"], [2, "a"]]
    for line in ("1,z", "1", "x,a"):
        with pytest.raises(UserError, match="line 5"):
            read_arff(head + line, "x")
