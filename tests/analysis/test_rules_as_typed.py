"""A rules file as a person types it gives the result of a clean one, or a message."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from blogquality.analysis.curation.rules import read_rules
from blogquality.errors import UserError

TABLE = """url,language,label,commerce_has_ads,judged_spam,html_table_count,generator,title,My Note
http://a.test/,en,Good,0,0.1,0,hugo,Moss  Notes,x
https://www.b.test/,de,bad,1,0.9,3,ghost,"Straße, Haus",y
"""


def check(cli, text, *words, status=0, table=TABLE):
    Path("t.csv").write_text(table)
    Path("rules.toml").write_text(text if text.startswith("[") else f"[[rule]]\n{text}")
    return cli("check", "t.csv", "--rules", "rules.toml", *words, status=status)


@pytest.mark.parametrize(
    "rule",
    [
        'column = "language"\nequals = "EN"',
        'column = " Language "\nequals = " en "',
        'column = "language"\none_of = ["EN", "Fr", "eo"]',
        'column = "language"\none_of = "en"',
        'column = "language"\none_of = "EN, fr"',
        'column = "language"\nnone_of = ["fr,DE"]',
        'column = "language"\nmatches = "^EN$"',
        'Column = "language"\n"One of" = ["en"]',
        '[[Rules]]\ncolumn = "language"\none-of = ["en"]',
        '[rule]\ncolumn = "language"\nequals = "en"',
        'column = "label"\nequals = "good"',
        'column = "generator"\nnone_of = ["Ghost", "WordPress"]',
        'column = "Commerce has ads"\nequals = "False"',
        'column = "commerce_has_ads"\none_of = ["no"]',
        'column = "nrTagTable"\nat_most = 2',
        'column = "title"\nequals = "moss notes"',
        'column = "title"\nnone_of = "STRASSE, Haus"',
        'column = "title"\nmatches = "^[A-Z][a-z]+ +N|^s"',
        'column = "my_note"\nequals = "X"',
        'column = "url"\nnone_of = ["B.test"]',
    ],
)
def test_a_rule_as_typed_passes_the_first_blog_and_fails_the_second(cli, rule):
    assert [blog["verdict"] for blog in check(cli, rule, "--json")] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ('column = "language"\nequals = "English"', "two-letter"),
        ('column = "language"\nnone_of = ["jp"]', "two-letter"),
        ('column = "language"\nequals = ["en", "de"]', "use one_of"),
        ('column = "language"\none_of = []', "names no value"),
        ('column = "title"\nequals = " "', "always unknown"),
        ('column = "language"\nequals = "en"\nEquals = "de"', "twice"),
        ('column = "judged_spam"\nat_most = 70', "from 0 to 1"),
        ('column = "judged_spam"\nat_most = nan', "has numbers"),
        ('column = "judged_spam"\nat_least = 0.8\nat_most = 0.2', "swap them"),
        ('column = "html_table_count"\nequals = 0.5', "whole numbers"),
        ('column = "commerce_has_ads"\nequals = 2', "true or false"),
        ('column = "commerce_has_ads"\nequals = False', "lower case"),
        ("column = “language”", "straight quotes"),
    ],
)
def test_a_rule_that_cannot_be_meant_is_explained(cli, rule, cause):
    assert cause in check(cli, rule, status=2)


@pytest.mark.parametrize("cell", ["live", ""])
def test_a_value_outside_a_fixed_set_is_refused(cli, cell):
    rule, table = (
        'column = "site_status"\nequals = "alive"',
        f"url,site_status\nhttp://a.test/,{cell}",
    )
    assert "one of live, failing" in check(cli, rule, status=2, table=table)


def test_another_tools_table_may_use_other_words(cli):
    rule = 'column = "language"\none_of = ["english", "French"]'
    (blog,) = check(cli, rule, "--json", table="url,language\nhttp://a.test/,English\n")
    assert blog["verdict"] == "pass"


def test_a_label_that_no_blog_has_draws_a_warning(cli, caplog):
    printed = check(cli, 'column = "label"\nequals = "goood"')
    assert "did you mean good?" in printed + caplog.text


@pytest.mark.parametrize(
    ("line", "verdict", "ending"),
    [
        ("", "unknown", ""),
        ('if_unknown = "unknown"', "unknown", ""),
        ('if_unknown = "pass"', "pass", ", which this rule lets pass"),
        ('If-Unknown = " FAIL"', "fail", ", which fails this rule"),
    ],
)
def test_a_rule_says_what_an_unknown_value_means(cli, line, verdict, ending):
    table = "url,language\nhttp://a.test/,\nhttp://b.test/,en\nhttp://c.test/,de\n"
    blogs = check(cli, f'column = "language"\nequals = "en"\n{line}', "--json", table=table)
    assert [blog["verdict"] for blog in blogs] == [verdict, "pass", "fail"]
    assert blogs[0]["rules"]["language"]["evidence"] == f"language is unknown{ending}"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('equals = "en"\nif_unknown = "passes"', 'did you mean "pass"?'),
        ('equals = "en"\nif_unknown = true', 'write "pass", "fail" or "unknown"'),
        ('equals = "en"\nif_unkown = "pass"', "did you mean if_unknown?"),
        ('equal = "en"', "did you mean equals?"),
        ('if_unknown = "fail"', "give one or more of"),
        ('equals = "English"', "two-letter"),
        ("at_most = 3", "put it in quotes"),
    ],
)
def test_mistakes_are_named_without_a_table(tmp_path, lines, cause):
    (path := tmp_path / "rules.toml").write_text(f'[[rule]]\ncolumn = "language"\n{lines}')
    with pytest.raises(UserError, match=re.escape(cause)):
        read_rules(path)


def test_the_example_rules_need_neither_a_table_nor_pandas():
    program = (
        "import sys; from blogquality.analysis.curation.rules import check_blog, read_rules;"
        "print(check_blog(read_rules(None), {'judged_spam': 0.9}).failed, 'pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program]) == b"['no spam'] False\n"
