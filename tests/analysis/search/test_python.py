"""`collection.search()` beside the command."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Unpack, get_type_hints

import pytest

from blogquality import UserError, open_collection
from blogquality.api.collection import OpenCollection
from blogquality.api.search import SearchKeywords, SearchOptions
from blogquality.cli import build_parser

from support import article, html, imported, prose

DAY = datetime(2020, 1, 1, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A links to B, and B to C. B changes on the 20th."""

    def to(name):
        return f'<a href="http://{name}.test/">link</a>'

    english, german = (
        "The berry is ripe and we like it",
        "Die berry ist reif und wir essen sie gern",
    )
    comment = f'<p>cherry {prose(1, 50)}</p><ol id="comments"><li>berry</ol>'
    pages = {
        ("http://a.test/", DAY): article("A", english, to("b")),
        ("http://b.test/", DAY + timedelta(1)): article("B1", german + " heute", to("c")),
        ("http://b.test/", DAY + timedelta(19)): article("B2", german, to("c")),
        ("http://c.test/", DAY + timedelta(2)): html(comment, "<title>C</title>"),
    }
    return imported(tmp_path_factory.mktemp("python") / "c", pages)


@pytest.fixture(scope="module")
def collection(folder):
    with open_collection(folder) as opened:
        yield opened


@pytest.mark.parametrize(
    ("flags", "options", "titles"),
    [
        ("--language de,ru", {"language": ["de", "ru"]}, {"B2"}),
        ("--site a.test --until 2020", {"site": "a.test", "until": 2020}, {"A"}),
        ("--since 2020-01-03", {"since": date(2020, 1, 3)}, {"B2", "C"}),
        ("--at 2020-01-02T13:00", {"at": DAY + timedelta(1, hours=1)}, {"A", "B1"}),
        ("--at 2020-01-02 --mode exact", {"at": "2020-01-02", "mode": "exact"}, {"B1"}),
        ("--in-block comments,footer", {"in_block": ("comments", "footer")}, {"C"}),
        ("--linked-from a.test --jump 1-2", {"linked_from": "a.test", "jump": (1, 2)}, {"B2", "C"}),
        ("--linking-to c.test --jump 2", {"linking_to": "c.test", "jump": 2}, {"A"}),
        ("--weight rank --limit 2", {"weight": "rank", "limit": 2}, {"A", "B2"}),
        ("--prune 0 --pruning tcp", {"prune": 0, "pruning": "tcp"}, {"A", "B2"}),
    ],
)
def test_python_and_the_command_find_the_same(folder, collection, cli, flags, options, titles):
    words = flags.split()
    printed = cli("search", folder, "berry", *words, "--json")
    as_text = {k[2:].replace("-", "_"): v for k, v in zip(words[::2], words[1::2], strict=True)}
    assert (
        collection.search("berry", **options) == collection.search(["berry"], **as_text) == printed
    )
    assert {result["title"] for result in printed} == titles


def test_every_option_of_the_command_is_a_typed_keyword_with_its_default():
    defaults = vars(build_parser().parse_args(["search", "c"]))
    for name in ("run", "command", "folder", "words", "json", "distill"):
        del defaults[name]
    assert get_type_hints(OpenCollection.search)["options"] == Unpack[SearchKeywords]
    assert set(get_type_hints(SearchKeywords)) == set(defaults)
    assert vars(SearchOptions()) == vars(SearchOptions(**defaults))


def test_a_misspelt_keyword_is_refused(collection):
    with pytest.raises(TypeError, match="'langauge'"):
        collection.search("berry", langauge="en")


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"since": "soon"}, "soon is no time"),
        ({"at": "2020-13"}, "no time"),
        ({"mode": "latest"}, "there are recent"),
        ({"weight": "fame"}, "there are rank, score"),
        ({"weight": "score"}, "have no scores"),
        ({"model": Path("missing.json")}, "no model missing.json"),
        ({"in_block": "body"}, "no block body"),
        ({"jump": (3, 1)}, "as 2 or 1-3"),
        ({"jump": "far"}, "as 2 or 1-3"),
        ({"prune": 80}, "0.8 for 80%"),
        ({"prune": 0.5, "in_block": "article"}, "knows no blocks"),
        ({"pruning": "best"}, "there are gaussian"),
        ({"limit": 0}, "from 1 on"),
        ({"limit": 2.5}, "a whole number"),
    ],
)
def test_a_mistake_is_a_user_error(collection, options, remedy):
    with pytest.raises(UserError, match=remedy):
        collection.search("berry", **options)


def test_an_open_collection_finds_what_is_added_later(tmp_path):
    with open_collection(imported(tmp_path / "c", {"http://a.test/": article("A", "")})) as opened:
        assert opened.search("beacon") == []
        imported(tmp_path / "c", {"http://b.test/": article("B", "beacon")})
        assert [result["url"] for result in opened.search("beacon")] == ["http://b.test/"]
