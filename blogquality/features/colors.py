"""Columns on the colours that the home page sets in its own markup."""

from collections import Counter

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.extract.html.colors import color_uses
from blogquality.features.column import Column, Group, count, mean, share, top_share


@once_per_blog
def _uses(blog: Blog) -> Counter[str]:
    return color_uses(blog.home)


def _top(blog: Blog) -> str | None:
    uses = _uses(blog)
    return min(uses, key=lambda color: (-uses[color], color), default=None)


def _luma(color: str) -> float:
    red, green, blue = bytes.fromhex(color[1:])
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


COLORS = Group(
    "Colours",
    "The colours that the home page sets in its `<style>` elements, its `style` "
    "attributes and old attributes such as `bgcolor`. Linked style sheets are not read. "
    "A use is one place where a colour is set.",
    (
        count("color_use_count", "Times that a colour is set.", lambda b: _uses(b).total()),
        count("color_distinct_count", "Distinct colours.", lambda b: len(_uses(b))),
        Column("color_most_frequent", str, "colour", "The most used colour, as `#rrggbb`.", _top),
        share(
            "color_most_frequent_share",
            "Share of all colour uses that set the most used colour.",
            lambda b: top_share(_uses(b)),
        ),
        share(
            "color_gray_share",
            "Share of the colour uses that set black, white or a pure grey.",
            lambda b: mean(c[1:3] == c[3:5] == c[5:7] for c in _uses(b).elements()),
        ),
        share(
            "color_mean_brightness",
            "Mean brightness (BT.601 luma) of the colour uses: 0 is black, 1 is white.",
            lambda b: mean(map(_luma, _uses(b).elements())),
        ),
    ),
)
