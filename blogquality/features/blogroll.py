"""Columns on the blogroll, a blog's list of other blogs."""

from blogquality.blog.blogroll import XFN
from blogquality.features.column import Column, Group, count

BLOGROLL = Group(
    "Blogroll",
    "A blogroll is a blog's list of other blogs. These columns describe the one on the home page.",
    (
        count(
            "blogroll_site_count",
            "Distinct other hosts in the blogroll.",
            lambda b: len(b.blogroll.sites),
        ),
        Column(
            "blogroll_markup",
            str,
            "",
            "How the blogroll was recognised: by the XOXO list microformat (`xoxo`), a class "
            'name (`class`), XFN relations (`xfn`), a heading such as "Links" (`heading`) '
            "or its shape (`list`); `none` if there is none.",
            lambda b: b.blogroll.markup or "none",
            values=("xoxo", "class", "xfn", "heading", "none", "list"),
        ),
        count(
            "blogroll_xfn_count",
            "Links whose `rel` is a personal relation of the XFN microformat, such as `friend`.",
            lambda b: sum(not XFN.isdisjoint(link.rel) for link in b.home.links),
        ),
        count(
            "blogroll_me_count",
            "Links marked `rel=me`, to the author's other pages.",
            lambda b: sum("me" in link.rel for link in b.home.links),
        ),
    ),
)
