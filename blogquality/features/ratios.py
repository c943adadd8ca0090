"""Columns that divide one measure of the home page by another."""

from blogquality.blog.blog import Blog
from blogquality.features.column import Column, Group, Measure, count_tags, ratio
from blogquality.features.links import outgoing_links


def _ratio(
    name: str, meaning: str, part: Measure, whole: Measure, alias: str | None = None
) -> Column:
    return Column(
        f"ratio_{name}", float, "ratio", meaning, lambda b: ratio(part(b), whole(b)), alias
    )


def _size(blog: Blog) -> int:
    return blog.home.size


def _links(blog: Blog) -> int:
    return len(blog.home.links)


def _outgoing(blog: Blog) -> int:
    return len(outgoing_links(blog))


def _words(blog: Blog) -> int:
    return len(blog.home.words)


def _elements(blog: Blog) -> int:
    return blog.home.tag_counts.total()


RATIOS = Group(
    "Ratios",
    "Each is one measure of the home page divided by another.",
    (
        _ratio("links_per_byte", "Links per byte of HTML.", _links, _size, "relationLinksToSize"),
        _ratio(
            "outgoing_links_per_byte",
            "Links to other hosts per byte of HTML.",
            _outgoing,
            _size,
            "relationOutLinksToSize",
        ),
        _ratio(
            "same_host_links_per_link",
            "Links to the blog's own host, divided by all links.",
            lambda b: _links(b) - _outgoing(b),
            _links,
            "relationLinksToLinksToSameHost",
        ),
        _ratio(
            "text_chars_per_byte",
            "Characters of text per byte of HTML.",
            lambda b: len(b.home.text),
            _size,
        ),
        _ratio("elements_per_byte", "Elements per byte of HTML.", _elements, _size),
        _ratio("images_per_byte", "Images per byte of HTML.", count_tags("img"), _size),
        _ratio("links_per_word", "Links per word of text.", _links, _words),
        _ratio(
            "outgoing_links_per_word", "Links to other hosts per word of text.", _outgoing, _words
        ),
        _ratio("images_per_word", "Images per word of text.", count_tags("img"), _words),
        _ratio("words_per_element", "Words of text per element.", _words, _elements),
    ),
)
