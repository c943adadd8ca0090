"""The four tests of `similar` on the corpus. One half of the blogs sets each threshold."""

import re
from html import escape
from itertools import groupby
from random import Random

import numpy as np

from blogquality.analysis.similarity.pages import TEMPLATE_METHODS, TEXT_METHODS
from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.extract.text.words import words

from harness import CORPUS, corpus_index, read_csv

PAIRS = 3_000
TOKEN = re.compile(r"[\u4e00-\u9fff]{1,2}|[^\W\u4e00-\u9fff]+")


def halves(index) -> list[list[list[tuple[Page, str]]]]:
    """Each blog's pages, with their roles."""
    rows = index.rows(
        "FROM archived WHERE status = 200 AND mime = 'text/html' AND blog NOTNULL "
        "AND role IN ('seed', 'post', 'topic') ORDER BY blog, key"
    )
    blogs = [
        [(page, row["role"]) for row in own if (page := index.capture(row).page)]
        for _, own in groupby(rows, lambda row: row["blog"])
    ]
    Random(1).shuffle(blogs)
    return [blogs[::2], blogs[1::2]]


def template_pairs(blogs, random: Random) -> dict[str, list[tuple[Page, Page]]]:
    """Any two pages of a blog, whatever their kinds, against pages of other generators."""
    generators = {urls.site_of(row["url"]): row["generator"] for row in read_csv(CORPUS, "\t")}
    blogs = [[page for page, _ in blog] for blog in blogs if len(blog) > 1]
    pairs = {"same": [tuple(random.sample(random.choice(blogs), 2)) for _ in range(PAIRS)], "": []}
    while len(pairs[""]) < PAIRS:
        pair = tuple(map(random.choice, random.sample(blogs, 2)))
        if len({generators.get(urls.site_of(page.url)) for page in pair}) == 2:
            pairs[""].append(pair)
    return pairs


def container(page: Page):
    """The smallest element that holds nearly all of the post's paragraphs."""
    sizes, nodes = {}, {}
    paragraphs = [p for p in page.css("p") if " ".join(p.text().split()) in page.main_text]
    for paragraph in paragraphs:
        node = paragraph.parent
        while node and node.tag != "body":
            sizes[node.mem_id] = sizes.get(node.mem_id, 0) + len(paragraph.text())
            nodes[node.mem_id], node = node, node.parent
    enough = [nodes[k] for k, size in sizes.items() if size >= 0.8 * max(sizes.values())]
    return min(enough, key=lambda node: len(node.html), default=None)


def edited(post: Page, random: Random) -> Page:
    copy = Page(post.url, post.html.encode(), "text/html; charset=utf-8")
    vocabulary = words(post.text)

    def change(word: re.Match) -> str:
        return f"{random.choice(vocabulary)}x" if random.random() < 0.02 else word[0]

    for node in list(copy.css("body")[0].traverse(include_text=True)):
        if node.tag == "-text" and node.parent.tag not in ("script", "style"):
            node.replace_with(TOKEN.sub(change, node.text_content))
    return Page(post.url, copy.css("html")[0].html.encode(), "text/html; charset=utf-8")


def moved(post: Page, theme: Page) -> Page:
    """The other blog's post page, with this post in place of its own."""
    html = theme.css("html")[0].html.replace(
        container(theme).inner_html, container(post).inner_html
    )
    html = html.replace(escape(theme.title or "\0"), escape(post.title or ""))
    return Page(theme.url, html.encode(), "text/html; charset=utf-8")


def text_pairs(blogs, random: Random) -> dict[str, list[tuple[Page, Page]]]:
    """Against all pairs of posts within a blog, posts in one theme, and as many random pairs."""
    blogs = [
        [
            p
            for p, role in blog
            if role == "post" and len(words(p.main_text)) >= 100 and container(p)
        ]
        for blog in blogs
    ]
    posts = [post for blog in blogs for post in blog]
    themes = [random.choice([t for t in posts if t.url[:20] != post.url[:20]]) for post in posts]
    copies = list(map(moved, posts, themes))
    return {
        "edited": [(post, edited(post, random)) for post in posts],
        "moved": list(zip(posts, copies, strict=True)),
        "": [(a, b) for blog in blogs for n, a in enumerate(blog) for b in blog[:n]]
        + list(zip(themes, copies, strict=True))
        + [tuple(random.sample(posts, 2)) for _ in range(PAIRS)],
    }


def values(method, pairs) -> dict[str, np.ndarray]:
    pages = {page for listed in pairs.values() for pair in listed for page in pair}
    known = {page: method.describe(page) for page in pages}
    return {
        k: np.array([method.compare(known[a], known[b]) for a, b in v]) for k, v in pairs.items()
    }


def quality(found: dict[str, np.ndarray], threshold: float) -> tuple[float, float, float]:
    alike = np.concatenate([each for kind, each in found.items() if kind]) >= threshold
    precision = alike.sum() / max(1, alike.sum() + (found[""] >= threshold).sum())
    return 2 * precision * alike.mean() / (precision + alike.mean() or 1), precision, alike.mean()


def main() -> None:
    with corpus_index() as index:
        both = halves(index)
    for methods, pairs_of in ((TEMPLATE_METHODS, template_pairs), (TEXT_METHODS, text_pairs)):
        tuning, testing = (pairs_of(half, Random(1)) for half in both)
        print("Pairs:", {kind or "unlike": len(pairs) for kind, pairs in testing.items()})
        for name, method in methods.items():
            tuned, found = values(method, tuning), values(method, testing)
            best = max(np.arange(0.05, 1, 0.01), key=lambda t, v=tuned: quality(v, t)[0])
            f1, precision, recall = quality(found, method.threshold)
            kinds = {
                k: round(float((v >= method.threshold).mean()), 3) for k, v in found.items() if k
            }
            print(
                f"{name}: best threshold {best:.2f}; at {method.threshold} on the other half "
                f"F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f} {kinds}"
            )


if __name__ == "__main__":
    main()
