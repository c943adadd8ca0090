"""Columns on the home page's images, as its markup describes them."""

import re
from collections.abc import Callable

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.extract import urls
from blogquality.extract.html.page import source_of
from blogquality.features.column import Column, Group, count, count_tags, mean, median, share

Attributes = dict[str, str | None]
_PIXELS = re.compile(r"\s*([0-9]{1,5})(?:px)?\s*")


@once_per_blog
def _images(blog: Blog) -> list[Attributes]:
    return [node.attributes for node in blog.home.css("img")]


@once_per_blog
def _sources(blog: Blog) -> list[str]:
    written = map(source_of, _images(blog))
    return [url for src in written if src and (url := blog.home.resolve(src))]


def _areas(blog: Blog) -> list[int]:
    sides = (
        (_PIXELS.fullmatch(i.get("width") or ""), _PIXELS.fullmatch(i.get("height") or ""))
        for i in _images(blog)
    )
    return [int(width[1]) * int(height[1]) for width, height in sides if width and height]


def _having(test: Callable[[Attributes], object]) -> Callable[[Blog], float | None]:
    return lambda blog: mean(bool(test(image)) for image in _images(blog))


def _format(name: str, pattern: str) -> Column:
    ending = re.compile(rf"\.(?:{pattern})(?:\?|$)", re.I)
    return count(
        f"image_{name.lower()}_count",
        f"Images whose URL has the file extension of {name}.",
        lambda b: sum(bool(ending.search(url)) for url in _sources(b)),
    )


IMAGES = Group(
    "Images",
    "Measured on the home page's markup. The image files themselves are not read.",
    (
        count("image_count", "`<img>` elements.", count_tags("img"), "nrImgLinks"),
        count("image_distinct_count", "Distinct image URLs.", lambda b: len(set(_sources(b)))),
        count("image_inline_svg_count", "`<svg>` elements.", count_tags("svg")),
        _format("JPEG", "jpe?g"),
        _format("PNG", "png"),
        _format("GIF", "gif"),
        _format("WebP", "webp"),
        share(
            "image_alt_share",
            "Share of the images that have alternative text.",
            _having(lambda image: (image.get("alt") or "").strip()),
        ),
        share(
            "image_lazy_share",
            "Share of the images that are loaded lazily, by `loading=lazy` or `data-src`.",
            _having(lambda image: image.get("loading") == "lazy" or "data-src" in image),
        ),
        share(
            "image_outside_share",
            "Share of the images that come from other hosts.",
            lambda b: mean(urls.site_of(url) != urls.site_of(b.url) for url in _sources(b)),
        ),
        Column(
            "image_median_area_pixels",
            float,
            "pixels",
            "Median area of the images that state their size.",
            lambda b: median(_areas(b)),
        ),
    ),
)
