"""Ratios between the home page's measures."""

from blogquality.extract.blog.blog import Blog
from blogquality.features.column import Column, Group, Measure, ratio, tagged
from blogquality.features.links import outgoing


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
    return len(outgoing(blog))


def _words(blog: Blog) -> int:
    return len(blog.home.words)


def _elements(blog: Blog) -> int:
    return blog.home.tag_counts.total()


RATIOS = Group(
    "Ratios",
    "Of the home page.",
    (
        _ratio("links_per_byte", "Links to file size.", _links, _size, "relationLinksToSize"),
        _ratio(
            "outgoing_links_per_byte",
            "Links to other hosts, to file size.",
            _outgoing,
            _size,
            "relationOutLinksToSize",
        ),
        _ratio(
            "same_host_links_per_link",
            "Same-host links to all links.",
            lambda b: _links(b) - _outgoing(b),
            _links,
            "relationLinksToLinksToSameHost",
        ),
        _ratio(
            "text_chars_per_byte", "Text length to file size.", lambda b: len(b.home.text), _size
        ),
        _ratio("elements_per_byte", "Elements to file size.", _elements, _size),
        _ratio("images_per_byte", "Images to file size.", tagged("img"), _size),
        _ratio("links_per_word", "Links to words.", _links, _words),
        _ratio("outgoing_links_per_word", "Links to other hosts, to words.", _outgoing, _words),
        _ratio("images_per_word", "Images to words.", tagged("img"), _words),
        _ratio("words_per_element", "Words to elements.", _words, _elements),
    ),
)
