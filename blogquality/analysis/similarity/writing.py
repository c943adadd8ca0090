"""A blog's own writing, apart from its theme.

There are two views, because a copy may keep either: the feed's text and the posts' pages. A copy
with an excerpt feed still has the pages, and one whose pages cannot be had still has the feed.
"""

from blogquality.blog.blog import Blog
from blogquality.blog.placeholder_posts import is_placeholder_text
from blogquality.extract.html.zones import Zone
from blogquality.extract.text.words import words

_MAX_WORDS_PER_TEXT = 1_000


def own_writing(blog: Blog, min_words: int) -> dict[str, list[list[str]]]:
    """For each view that has at least `min_words` words, the words of its texts."""
    feed = [(entry.text, entry.words) for entry in blog.recent_entries]
    posts = list(zip(blog.post_texts, blog.post_words, strict=True))
    views = {"feed": _own(feed, min_words)}
    # With fewer than two posts nothing shows what is theme, so the pages are the last resort.
    if len(posts) > 1 or not views["feed"]:
        views["pages"] = _own(posts, min_words)
    if not blog.posts and not any(views.values()):
        views["pages"] = _own([_marked_posts(blog)], min_words)
    return {view: texts for view, texts in views.items() if texts}


def _marked_posts(blog: Blog) -> tuple[str, list[str]]:
    """The home page's prose, less headings, dates and other short lines of the theme."""
    blocks = blog.home.main_blocks
    text = "\n".join(b.text for b in blocks if b.zone is Zone.CONTENT or len(b.text) >= 80)
    return text, words(text)


def _own(texts: list[tuple[str, list[str]]], min_words: int) -> list[list[str]]:
    kept = [terms[:_MAX_WORDS_PER_TEXT] for text, terms in texts if not is_placeholder_text(text)]
    # One line repeated in every entry is no more text than the line.
    return kept if sum(map(len, set(map(tuple, kept)))) >= min_words else []
