"""What several responses give of one post's comments becomes one thread."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest

from blogquality.posts.comment import Comment
from blogquality.posts.thread.merging import CommentOrigin, CommentReading, merged_comments

from support import NOW, prose

PAGE, LISTING, COUNT = CommentOrigin


def comment(n, **fields):
    at, text = NOW + timedelta(hours=n), prose(n, 8)
    return replace(Comment(str(n), author="Ann", published_at=at, text=text), **fields)


def merged(*readings):
    return merged_comments(CommentReading(*each) for each in readings)


@pytest.mark.parametrize(
    ("readings", "expected"),
    [
        ([], None),
        ([(PAGE, None)], None),
        ([(PAGE, [])], []),
        ([(COUNT, None), (LISTING, [])], None),
        ([(PAGE, []), (PAGE, None)], None),
        ([(PAGE, None), (LISTING, []), (PAGE, None)], []),
        ([(PAGE, [comment(1)]), (PAGE, None), (LISTING, [])], [comment(1)]),
    ],
)
def test_none_is_not_unknown(readings, expected):
    assert merged(*readings) == expected


def test_the_api_knows_better_than_a_page_even_one_without_ids():
    shown = [comment(1, id="a1f", published_at=None), comment(3, id="b2e", parent_id="a1f")]
    for order in (1, -1):
        thread = merged(*[(PAGE, shown), (LISTING, [comment(1)])][::order])
        assert thread == [comment(1), comment(3, id="b2e", parent_id="1")]


def test_an_edit_wins_and_a_notice_or_an_excerpt_does_not():
    saved = comment(1)
    for text, expected in {
        f"{saved.text} PS": f"{saved.text} PS",
        "This comment has been removed by the author.": saved.text,
        saved.text[:41]: saved.text,
        "": saved.text,
    }.items():
        assert merged((LISTING, [saved]), (LISTING, [comment(1, text=text)]))[0].text == expected


def test_the_same_words_twice_are_two_comments_and_so_is_a_reused_id():
    twice = [comment(n, text="Thanks") for n in (1, 2)]
    assert merged((PAGE, twice[:1]), (LISTING, twice[1:])) == twice
    other = comment(900, id="1", author="Bo")
    thread = merged((LISTING, [comment(1)]), (LISTING, [other]), (LISTING, [other]))
    assert [(k.id, k.author) for k in thread] == [("1", "Ann"), ("1-1", "Bo")]


@pytest.mark.parametrize("seed", range(20))
def test_any_parts_in_any_order_give_each_comment_once(seed):
    random, thread = Random(seed), [comment(n) for n in range(12)]
    parts = [random.sample(thread, random.randint(1, 8)) for _ in range(5)]
    found = merged(*((random.choice([PAGE, LISTING]), part) for part in parts))
    assert found == [each for each in thread if any(each in part for part in parts)]
