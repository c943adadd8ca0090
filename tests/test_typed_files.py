"""Files as people type and save them: several addresses on a line, totals, covers."""

import openpyxl
import pytest

from blogquality.analysis.topics.examples import read_examples
from blogquality.tables.edge_lists import read_edge_list
from blogquality.tables.rank_files import look_up
from blogquality.tables.reading import read_table
from blogquality.tables.seeds import read_seeds

A, B, C = "http://a.org/", "https://b.org/blog", "c.org"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "file.txt").write_text(text, encoding="utf-8")
        return tmp_path / "file.txt"

    return save


def seeds_in(path):
    return [(seed.text, seed.label) for seed in read_seeds(str(path))]


@pytest.mark.parametrize("gap", [", ", ",", "; ", ";", " ", "\t", " | ", " , "])
@pytest.mark.parametrize(
    "lines", ["{c}{g}{a}{g}{b}", "{c}{g}{a}\n{b}\n", "{c}\n{a}{g}{b}{g}\n", "url\n{c}{g}{a}\n{b}"]
)
def test_each_address_on_a_line_is_a_seed(saved, lines, gap):
    assert seeds_in(saved(lines.format(a=A, b=B, c=C, g=gap))) == [(C, ""), (A, ""), (B, "")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.org,b.org\n", [("a.org", ""), ("b.org", "")]),
        (f"{A},\n{B}\n{C}\n", [(A, ""), (B, ""), (C, "")]),
        (f"{A}, {B}\n{C}, good\n", [(A, ""), (B, ""), (C, "good")]),
        (f'url,label\n"{A}, {B}",good\n', [(A, "good"), (B, "good")]),
        (f"url,label\n{A},{B}\n", [(A, ""), (B, "")]),
        (f"url,feed\n{A},{A}rss\n", [(A, "")]),
        (f"{A},asp.net\n{B},java\n", [(A, "asp.net"), (B, "java")]),
        (f"{A},node.js\n", [(A, "node.js")]),
        (f"{A}1,2,story.pl\n{B}\n", [(f"{A}1,2,story.pl", ""), (B, "")]),
        (f"{A}?sites=a.org,b.org\n{B}\n{C}", [(f"{A}?sites=a.org,b.org", ""), (B, ""), (C, "")]),
        ("http://ann:f,e;rn@a.org/,good\n", [(A, "good")]),
    ],
)
def test_labels_and_commas_in_paths_are_no_further_seeds(saved, text, expected):
    assert seeds_in(saved(text)) == expected


@pytest.mark.parametrize(
    "total",
    ["Total,,3", "TOTAL:,2 blogs,", ",Summe,3", "Итого,,3", "Total: 2", "Total,,3\nMean,,1.5"],
)
def test_a_total_is_no_seed(saved, total):
    path = saved(f"url,label,posts\n{A},total,1\ntotal.com,average,2\n\n{total}\n")
    assert seeds_in(path) == [(A, "total"), ("total.com", "average")]


def test_a_total_in_a_workbook_is_no_seed(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Name", "URL", "Posts"], ["Moss", A, 3], ["Grand Total", None, 3]):
        book.active.append(row)
    book.save(tmp_path / "blogs.xlsx")
    assert seeds_in(tmp_path / "blogs.xlsx") == [(A, "")]


@pytest.mark.parametrize("total", ["Total,3,", "Total", ",3,Total", "Sum,3,2\nAverage,1.5,#DIV/0!"])
def test_a_total_is_no_row_of_a_table(saved, total):
    table = read_table(saved(f"url,words,label\n{A},1,good\n{B},2,bad\n{total}\n"))
    assert table.to_dict("list") == {"url": [A, B], "words": [1, 2], "label": ["good", "bad"]}


@pytest.mark.parametrize(
    "text",
    [
        "label,words\naverage,1\ngood,2\naverage,3\n",
        "label,words\ngood,1\ngood,2\naverage,3\n",
        "words,label\n1,good\n2,bad\n3,average\n",
    ],
)
def test_a_label_may_be_named_like_a_total(saved, text):
    assert list(read_table(saved(text))["words"]) == [1, 2, 3]


def test_a_total_is_no_example_and_no_edge(saved):
    examples = read_examples(saved("category,example\nfood,bread\ngarden,moss\nTotal,2\n"))
    assert [example.category for example in examples] == ["food", "garden"]
    assert read_edge_list(saved("from,to\n1,2\n2,3\nTotal,5\n")).names == ["1", "2", "3"]
    assert read_edge_list(saved("1,total\ntotal,2\n")).names == ["1", "total", "2"]


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("{url},good,", "good"),
        (",{url},good", "good"),
        ("good,{url}", "good"),
        ("No {n},{url}", ""),
    ],
)
def test_without_a_header_a_lone_other_column_has_the_labels(saved, line, label):
    text = "\n".join(line.format(url=url, n=n) for n, url in enumerate((A, B)))
    assert seeds_in(saved(text)) == [(A, label), (B, label)]


@pytest.mark.parametrize("typed", ["\u22122.5", "(2.5)", "-\uff12\uff0e\uff15"])
def test_a_typeset_number_is_a_number(saved, typed):
    table = read_table(saved(f"```csv\nurl,mine\n{A},1\n{B},{typed}\n```\n"))
    assert list(table["mine"]) == [1, -2.5]


def test_a_table_may_follow_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "Our blogs", "March"
    sheet = book.create_sheet()
    for row in (["url", "mine"], [A, 3]):
        sheet.append(row)
    book.save(tmp_path / "blogs.xlsx")
    assert read_table(tmp_path / "blogs.xlsx").to_dict("list") == {"url": [A], "mine": [3]}


def test_a_rank_file_may_have_a_retyped_header_and_a_total(saved):
    ranks = look_up(saved("Global Rank,DOMAIN,ref_sub_nets\n7,a.org,2\nTotal,,2\n"), [A])[1]
    assert ranks == {A: {"outside_majestic_rank": 7, "outside_majestic_subnet_count": 2}}
