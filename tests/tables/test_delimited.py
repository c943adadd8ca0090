"""The one reader of users' delimited text, and the kinds of file that go through it."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.tables.delimited import find_separator, lines_of, split_lines, split_rows
from blogquality.tables.rank_files import look_up


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("a;0,5\nb;1,5\n", ";"),
        ("moss, fern\tplants\n", "\t"),
        ("My blogs, 2024\n\nurl;gap\na.test;0,5\nb.test;1,5\nc.test;2\n", ";"),
        ('url,title\na.test,"One; two\nthree | four"\nb.test,Five\n', ","),
        ("SEP=|\r\na,b|c,d\r\n", "|"),
        ("a.test\nb.test\n", None),
        ("", None),
    ],
)
def test_the_separator_is_found(text, separator):
    assert find_separator(list(lines_of(text))) == separator


@given(
    st.lists(st.tuples(*[st.sampled_from(["a", "b, c", "d;e", "f|g", '"h"', "i\nj", "0,5"])] * 2)),
    st.sampled_from("\t;,|"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_the_csv_module_writes_under_a_header_is_read_back(rows, separator, ending):
    rows = [["one", "two"], *map(list, rows)]
    csv.writer(file := io.StringIO(), delimiter=separator, lineterminator=ending).writerows(rows)
    lines = list(lines_of(file.getvalue()))
    assert [cells for _, cells in split_rows(lines, find_separator(lines), "t")] == rows


def test_a_row_has_the_number_of_its_first_line():
    lines = list(lines_of('sep=;\ra;"b\rc"\rd\u2028;e'))
    assert list(split_rows(lines, ";", "t")) == [(1, []), (2, ["a", "b\rc"]), (4, ["d\u2028", "e"])]


def test_line_by_line_a_stray_quote_stays_on_its_line():
    assert list(split_lines(['a "b\n', "c  d\n"], None, "t")) == [(1, ["a", "b"]), (2, ["c", "d"])]


@pytest.mark.parametrize("separator", "\t,; ")
@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16"])
def test_common_crawls_ranks_saved_in_another_way(tmp_path, separator, charset):
    text = "#harmonicc_pos|#harmonicc_val|#pr_pos|#pr_val|#host_rev\n7|3.1E7|8|0.01|org.moss\n"
    (tmp_path / "ranks").write_text(text.replace("|", separator), charset)
    provider, ranks = look_up(tmp_path / "ranks", ["http://moss.org/"])
    assert (provider, list(ranks["http://moss.org/"].values())) == ("commoncrawl", [7, 8])
