"""The links by which a split post goes on, and the joining of its parts."""

import pytest

from blogquality import Post
from blogquality.posts.split_posts import goes_on, joined_parts, next_part

from support import HOME, NOW, page


@pytest.mark.parametrize(
    ("own", "link", "label", "may_be_second"),
    [
        ("moss/", "moss/2/", "2", True),
        ("moss/2/", "moss/3/", "Next", False),
        ("moss/", "moss/?page=2", "→", True),
        ("moss?page=1", "moss?page=2", "2", True),
        ("?p=7", "?p=7&page=2", "2", True),
        ("a/71.html", "a/71_2.html", "下一页", True),
        ("moss/", "moss/index_2.html", "2", True),
        ("moss.html", "moss-2.html", "Page 2", True),
        ("moss/", "moss-2/", "Moss", None),
        ("posts/1/", "posts/2/", "2", None),
        ("2024/03/1/", "2024/03/2/", "Next", None),
        ("?p=1", "?p=2", "Next", None),
        ("index.php?p=1", "index.php?p=2", "Next", None),
        ("moss/", "moss/comment-page-2/", "2", None),
        ("moss/", "fern/", "Next post", None),
        ("moss/", "page/2/", "2", None),
    ],
)
def test_the_link_to_the_next_part(own, link, label, may_be_second):
    found = next_part(page(f'<a href="/{link}">{label}</a>', url=HOME + own))
    assert found == (None if may_be_second is None else (HOME + link, may_be_second))


def test_rel_next_counts_only_within_the_post():
    within, beyond = (f'<link rel="next" href="/{k}">' for k in ("moss/more", "fern/"))
    assert next_part(page(head=within, url=HOME + "moss/")).url == HOME + "moss/more"
    assert next_part(page(head=beyond, url=HOME + "moss/")) is None


def test_a_part_has_the_title_and_the_date_of_its_post():
    first = Post(HOME, "Moss", NOW)
    for title in ("Moss", "Moss - Page 2 of 3", "Moss (2/3)", "Moss 第2页", None):
        assert goes_on(first, Post(HOME, title))
    for other in (Post(HOME, "Moss, part 2"), Post(HOME, "Moss", NOW.replace(year=2001))):
        assert not goes_on(first, other)


def test_joined_parts_lose_their_pagers_and_repeats():
    texts = ["One.\nPages: 1 2", "« Prev 1 2\nTwo.\n1984", "« Prev 1 2\nTwo.\n1984"]
    whole = joined_parts([Post(HOME, text=text, markdown=text) for text in texts])
    assert (whole.text, whole.markdown) == ("One.\nTwo.\n1984", "One.\n\nTwo.\n1984")
