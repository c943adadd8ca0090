from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest

from blogquality import UserError, near_duplicate, same_template
from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.grouping import groups
from blogquality.analysis.similarity.structure import skeleton, tree_distance

from support import html, imported, page, prose

THEMES = [
    '<header class="top"><nav class="menu"><a href="/">Home</a></nav></header>'
    '<main class="site"><article class="post-{n}">'
    '<div class="entry-content">{text}</div></article></main>'
    '<footer class="bottom"><span class="credit">{notice}</span></footer>',
    '<div id="wrap"><div class="sidebar"><ul class="widgets"><li>{notice}</ul></div>'
    '<section class="page"><div class="markdown-body">{text}</div></section></div>',
]


def themed(theme, text, n=0):
    paragraphs = "".join(f"<p>{part}</p>" for part in text.split("|"))
    return THEMES[theme].format(text=paragraphs, notice=prose(0, 60), n=n)


@pytest.mark.parametrize("method", ["shingles", "fingerprint"])
def test_near_duplicates_go_by_the_post_and_not_by_the_theme(method):
    words = prose(1, 300).split()
    edited = " ".join("other" if n % 50 == 7 else word for n, word in enumerate(words))
    post = themed(0, " ".join(words))
    assert near_duplicate(post, themed(1, edited).encode(), method)
    assert not near_duplicate(post, themed(0, prose(2, 300)), method)
    assert not near_duplicate("<p>Harbour fog", "<p>Plum jam", method)
    assert near_duplicate("", "", method).value == 0


@pytest.mark.parametrize("method", ["paths", "tree"])
def test_templates_go_by_the_theme_and_not_by_the_post(method):
    post = themed(0, "short", 1)
    assert same_template(post, themed(0, "|".join(["long"] * 99), 2), method).value == 1
    assert not same_template(post, themed(1, "short"), method)
    with pytest.raises(UserError, match="paths and tree"):
        same_template(post, post, "cosine")


@pytest.mark.parametrize(
    ("other", "distance"),
    [
        ("<nav><a></a></nav><main></main>", 0),
        ("<nav><a></a><span></span></nav><main></main>", 1),
        ("<main></main>", 2),
        ("<aside><a></a></aside><main></main>", 3),
        ("<main></main><nav><a></a></nav>", 2),
    ],
)
def test_restricted_top_down_distances(other, distance):
    one, two = skeleton(page("<nav><a></a></nav><main></main>")), skeleton(page(other))
    assert tree_distance(one, two) == tree_distance(two, one) == distance


def test_grouping_agrees_with_all_pairs_without_comparing_them():
    texts = [prose(n % 150, 100).split()[: 100 - n // 150 * 5] for n in range(200)]
    sketches, compared = [Fingerprint.of([text]) for text in texts], []

    def is_alike(a, b):
        compared.append((a, b))
        return sketches[a].similarity(sketches[b]) >= 0.6

    found = groups(sketches, is_alike)
    assert len(compared) < 60
    assert sorted(found) == [[a, b] for a, b in combinations(range(200), 2) if is_alike(a, b)]


def test_the_command(cli):
    posts = {"a": (0, 1), "b": (1, 1), "c": (0, 2)}
    pages = {f"http://{k}.test/": html(themed(t, prose(n, 99)), "") for k, (t, n) in posts.items()}
    imported("c", pages | {"http://d.test/": replace(html(), content_type="image/png")})
    assert cli("similar", "c", "--json") == {
        "near_duplicates": [["http://a.test/", "http://b.test/"]],
        "templates": [["http://a.test/", "http://c.test/"]],
    }
    Path("a.html").write_bytes(pages["http://a.test/"].body)
    found = cli("similar", "a.html", "http://b.test/@2025-06", "--collection", "c", "--json")
    assert (found["near_duplicate"], found["same_template"]) == (True, False)
    assert "no capture" in cli("similar", "a.html", "b.test@2024", "--collection", "c", status=2)
    assert "no page" in cli("similar", "a.html", "b.html", status=2)
