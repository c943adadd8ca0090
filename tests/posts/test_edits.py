"""A later version counts only if it is an edit of the same writing, or a more complete one."""

from datetime import timedelta
from random import Random

import pytest

from blogquality import Post, open_collection
from blogquality.posts.sketch import Sketch
from blogquality.posts.version_history import Appearance, passed_over
from blogquality.posts.versions import Version, replaces

from support import HOME, NOW, html, imported, prose, rss

A, B, C, D = (prose(seed, 100) + "." for seed in range(4))
TEXT, LONG = f"{A}\n{B}\n{C}", prose(9, 6_000) + "."
PHOTO = "![](http://moss.test/2024/heron.jpg)"
HAN = "".join(map(chr, Random(1).choices(range(0x4E00, 0x5200), k=600))) + "。"
EARLIER = NOW - timedelta(400)


def first(text, count):
    return " ".join(text.split()[:count])


def shuffled(text):
    return " ".join(Random(0).sample(text.split(), len(text.split())))


def version(text=TEXT, title="Moss", at=EARLIER, markdown=None, **fields):
    flags = {k: fields.pop(k) for k in ("is_stand_in", "shows_post", "is_post") if k in fields}
    is_cut = fields.pop("is_cut", False)
    post = Post(HOME + "moss", title, at, text=text, markdown=markdown or text, **fields)
    sketch = Sketch.of(post, is_cut=is_cut).to_bytes()
    return Version(post, len(text), "moss", packed_sketch=sketch, **{"is_post": True} | flags)


EDITS = {
    "typo": (version(), version(TEXT.replace(first(A, 1), "moss"))),
    "new title and date": (version(), version(title="Ferns", at=NOW)),
    "large addition": (version(A), version(f"{LONG} {A}")),
    "note grows long": (version(first(A, 30)), version(f"{first(A, 30)} {LONG}", "Ferns")),
    "heavy rewrite": (version(), version(shuffled(f"{A} {B} {D}"))),
    "second half rewritten": (version(f"{A} {B}"), version(f"{A} {D}")),
    "middle cut": (version(), version(f"{A} {C}")),
    "start cut": (version(), version(C)),
    "last paragraph cut": (version(), version(f"{A} {B}")),
    "short": (version("We saw a heron."), version("Two herons!")),
    "short and cut": (version("We saw a heron today. It was grey."), version("We saw a heron.")),
    "untitled": (version("A heron.", None), version("Two egrets.", None)),
    "caption": (version("", markdown=PHOTO), version("At dusk.", "Heron", markdown=PHOTO)),
    "other photo": (version("", markdown=PHOTO), version("", markdown="![](b.png)")),
    "Chinese": (version(HAN), version(HAN[:200] + "苔藓" + HAN[260:], "苔")),
    "new theme": (version(), version(f"Share this. {TEXT} Subscribe", "Moss | Notes", None)),
    "theme without dates": (version(), version(at=None, is_stand_in=True)),
    "after a teaser": (version(first(LONG, 20) + " Log in", completeness="teaser"), version(LONG)),
    "after a wall": (version("Dieser Beitrag ist gesperrt."), version()),
    "after a password": (version("", is_protected=True, completeness="protected"), version()),
    "after parking": (version(first(D, 40), "For sale", None, shows_post=False), version()),
    "after a stand-in": (version(D, "Oops", is_stand_in=True), version()),
}
OTHERS = {
    "other article": (version(), version(D, "Ferns", NOW)),
    "under the old title": (version(), version(D, at=NOW)),
    "under the old title and date": (version(), version(D)),
    "over a note": (version("We saw a heron."), version(D, "Ferns")),
    "over a photo": (version("", markdown=PHOTO), version(D)),
    "wall over a photo": (version("", markdown=PHOTO), version("Members only.")),
    "same footer": (version(f"{A} {first(C, 25)}"), version(f"{D} {first(C, 25)}", "Ferns")),
    "Chinese": (version(HAN[:300]), version(HAN[300:])),
    "parking": (version(), version("Buy this domain.", "For sale", None)),
    "wall": (version(), version("Dieser Beitrag ist gesperrt.")),
    "marked teaser": (version(), version(f"{A} {B} {first(C, 80)}.", completeness="teaser")),
    "teaser": (version(), version(f"{A} Tämä artikkeli on vain tilaajille.")),
    "long teaser": (version(), version(f"{A} {B} Subscribe to keep reading.")),
    "teaser of a long post": (version(LONG), version(first(LONG, 20))),
    "summary": (version(), version(shuffled(first(B, 30)))),
    "excerpt": (version(), version(first(B, 40))),
    "password": (version(), version("", is_protected=True)),
    "empty": (version(), version("")),
    "breaks off": (version(), version(first(TEXT, 240))),
    "cut response": (version(), version(first(TEXT, 295), is_cut=True)),
    "home page": (version(A), version(title=None, at=None, is_stand_in=True)),
    "home page over a note": (version(A, None), version(title=None, at=None, is_stand_in=True)),
    "no post": (version(), version(D, is_post=None)),
    "error": (version(), None),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_counts(name):
    saved, new = EDITS[name]
    assert replaces(new, saved)


@pytest.mark.parametrize("name", OTHERS)
def test_anything_else_does_not(name):
    saved, new = OTHERS[name]
    assert not replaces(new, saved)


@pytest.mark.parametrize("seed", range(5))
def test_a_sketch_is_small_and_survives_packing(seed):
    sketch = Sketch.of(Post(HOME, text=prose(seed, 10**seed), markdown=PHOTO * seed))
    packed = sketch.to_bytes()
    assert len(packed) < 1_350
    assert Sketch.from_bytes(packed).to_bytes() == packed
    assert Sketch.from_bytes(packed).phrases.overlap(sketch.phrases) == 1


def not_counting(*seen):
    history = [Appearance(n, NOW + timedelta(n), *each) for n, each in enumerate(seen)]
    return [(each.capture, saved) for each, saved in passed_over(history)]


def test_a_saved_post_outlasts_errors_and_other_writing_but_not_an_edit():
    saved, edit, other = version(), version(f"{TEXT} More."), version(D, "Ferns")
    wall = version("", is_post=None, is_stand_in=True)
    seen = [(each,) for each in (wall, saved, None, other, other, edit, wall)]
    assert not_counting(*seen) == [(2, saved), (3, saved), (4, saved), (6, edit)]
    assert not_counting((version(is_post=None),), (None,)) == []


def test_a_page_and_an_entry_are_held_against_each_other():
    saved, other = version(), version(D, "Ferns")
    assert not_counting((saved,), (other, "feed", "moss")) == [(1, None)]
    assert not_counting((saved, "feed", "moss"), (other,)) == [(1, None)]
    assert not_counting((version(first(D, 20), "Link"), "feed", "moss"), (saved,)) == []


def test_an_entry_follows_the_edit_of_its_page():
    entries = ((version(first(k, 20), title), "feed", "moss") for k, title in ((C, "A"), (D, "B")))
    seen = next(entries), (version(title="A"),), next(entries), (version(title="B"),)
    assert not_counting(*seen) == []


@pytest.mark.parametrize(
    ("new", "counts"),
    [
        (version(first(D, 20), completeness="summary"), True),
        (version(first(D, 20), "Ferns", completeness="summary"), True),
        (version(first(D, 20), "Ferns", NOW, completeness="summary"), False),
        (version(f"{first(D, 20)} Subscribe to read on."), False),
        (version("Gesperrt."), False),
        (version("", is_protected=True), False),
    ],
)
def test_a_short_entry_may_be_written_anew_among_unchanged_ones(new, counts):
    saved = version(first(A, 30), completeness="summary")
    seen = ((each, "feed", "moss", False, True) for each in (saved, new))
    assert not_counting(*seen) == ([] if counts else [(1, saved)])


def test_a_reworded_entry_counts_but_a_replaced_feed_does_not(out):
    def feed(day, *seeds):
        items = (
            {"link": f"{HOME}{n}/", "title": f"Walk {n}", "description": prose(seed, 20)}
            | {"guid": f"id{n}", "pubDate": f"2020-01-0{n + 1}T10:00:00Z"}
            for n, seed in enumerate(seeds)
        )
        return {(HOME + "feed/", NOW + timedelta(day)): rss(*items, link=HOME)}

    imported(out, feed(0, 1, 2, 3) | feed(2, 1, 4, 3) | feed(4, 5, 6, 7) | feed(6, 5, 6, 8))
    with open_collection(out) as collection:
        for at, seeds in ((NOW + timedelta(1), (1, 2, 3)), (None, (1, 4, 3))):
            posts = collection.query("SELECT text FROM posts ORDER BY url", at=at)
            assert list(posts.text) == [prose(seed, 20) for seed in seeds]


def test_every_reader_keeps_the_saved_page_and_entry(out):
    def site(title, text, summary, at):
        head = '<meta property="article:published_time" content="2024-03-01">'
        body = f"<article><h1>{title}</h1><div class=post-content><p>{text}</div></article>"
        items = (
            {"link": HOME + name, "guid": name, "title": title, "description": said}
            for name, said in (("moss/", first(text, 9)), ("only-here/", summary))
        )
        return {
            (HOME + "moss/", at): html(body, head),
            (HOME + "feed/", at): rss(*items, link=HOME),
        }

    imported(
        out,
        site("Moss", f"heron {A}", B, NOW)
        | site("Moss", f"heron {A}", first(B, 20) + "…", NOW + timedelta(1))
        | site("Loans", f"credit {C}", D, NOW + timedelta(2)),
    )
    with open_collection(out) as collection:
        for at in (None, NOW + timedelta(3)):
            posts = collection.query("SELECT title, text FROM posts ORDER BY url", at=at)
            assert posts.values.tolist() == [["Moss", f"heron {A}"], ["Moss", B]]
            assert [len(collection.search(k, at=at)) for k in ("heron", "credit")] == [1, 0]
