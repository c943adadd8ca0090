"""A post in the app: its authors, its comments, and the way to the next."""

import pytest

from browsing import links, press, served_in_process, texts
from commented import commented_blog
from support import HOME

MOSS = f"capture?url={HOME}2025/05/moss/"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    commented_blog(out := tmp_path_factory.mktemp("reader") / "blogs")
    with served_in_process(out) as served:
        yield served


@pytest.mark.parametrize("view", ["", "&view=text"])
def test_comments_are_threaded_under_the_post(app, view):
    page = app.get(MOSS + view)
    assert texts(page, ".comment b") == ["Cy", "Ann Moss", "<i>Di"]
    assert texts(page, '.comment[style$="1"] .prose') == ["It is."]
    assert texts(page, ".comment .prose")[2].startswith("<script>")
    assert texts(page, "#comments script, #comments i") == []


def test_a_past_time_has_the_comments_written_by_then(app):
    assert texts(app.get(MOSS + "&at=2025-05-11"), ".comment b") == ["Cy"]


def test_neighbours_keep_the_view_and_say_what_they_lack(app):
    page = app.get(MOSS + "&view=text")
    assert texts(page, ".entry .byline") == ["Published 2025-05-02 · Ann Moss, Bo Fern"]
    older, newer = map(app.get, links(page, ".neighbours a"))
    assert [texts(k, ".entry h2") for k in (older, newer)] == [["Lichen"], ["Ivy"]]
    assert [texts(k, ".entry .tag") for k in (older, page, newer)] == [[], [], ["teaser"]]
    assert texts(older, "#comments") == ["It has no comments."]
    assert texts(newer, "#comments") == ["Whether it has comments is not known."]
    assert links(older, "[rel=prev]") == links(newer, "[rel=next]") == []


def test_keys_lead_from_post_to_post(app, tab):
    tab.goto(app.url + MOSS)
    for key, name in ("n", "ivy"), ("p", "moss"), ("p", "lichen"):
        press(tab, key)
        assert name in tab.url
