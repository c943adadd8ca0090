"""Columns on the home page's links."""

import re
from collections import Counter

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.extract import urls
from blogquality.extract.html.navigation import ABOUT, ARCHIVE, StandardPage
from blogquality.extract.html.page import Link
from blogquality.features.column import (
    Column,
    Group,
    count,
    flag,
    mean,
    share,
    summary_statistics,
    top_share,
)
from blogquality.platforms.recognition import PATTERNS
from blogquality.sites.autodiscovery import alternate_feeds, is_feed_link

_NEXT_PAGE = StandardPage(
    rf"/page/?2/?$|/index2\.html|[?&](?:{PATTERNS.pager_prefix})?paged?=2|{PATTERNS.older_posts_query}"
)
_ARCHIVE = StandardPage(f"{ARCHIVE.url}|{PATTERNS.archive_link}", ARCHIVE.label)
_SOCIAL = re.compile(
    r"(?:.*\.)?(?:(?:facebook|twitter|x|instagram|linkedin|youtube|pinterest|tiktok|reddit|weibo"
    r"|zhihu|vk|xing|github|gitlab)\.com|t\.me|bsky\.app|threads\.net|mastodon\.\w+)"
)


@once_per_blog
def outgoing_links(blog: Blog) -> list[Link]:
    """The home page's links to other hosts."""
    return [link for link in blog.home.links if not link.is_internal]


@once_per_blog
def _outgoing_sites(blog: Blog) -> Counter[str]:
    return Counter(urls.site_of(link.url) for link in outgoing_links(blog))


def _label_lengths(blog: Blog) -> list[int]:
    return [len(link.label) for link in blog.home.links if link.label]


def _written_as(prefix: str, blog: Blog) -> int:
    return sum(anchor.href.lower().startswith(prefix) for anchor in blog.home.outline.anchors)


def _leads_to(name: str, meaning: str, destination: StandardPage) -> Column:
    return flag(name, meaning, lambda blog: bool(destination.link_from(blog.home)))


LINKS = Group(
    "Links",
    "A link is an `<a href>` on the home page that leads to an http(s) URL. Hosts that differ only "
    "in `www.` are the same host.",
    (
        count("link_count", "Links to web pages.", lambda b: len(b.home.links), "nrOutLinks"),
        count(
            "link_same_host_count",
            "Links to the blog's own host.",
            lambda b: len(b.home.links) - len(outgoing_links(b)),
            "nrOutLinksSameHost",
        ),
        count("link_outgoing_count", "Links to other hosts.", lambda b: len(outgoing_links(b))),
        count(
            "link_distinct_count",
            "Distinct URLs that the links lead to.",
            lambda b: len({k.url for k in b.home.links}),
        ),
        count(
            "link_outgoing_host_count",
            "Distinct other hosts that the links lead to.",
            lambda b: len(_outgoing_sites(b)),
        ),
        share(
            "link_top_host_share",
            "Share of the links to other hosts that go to the most linked one.",
            lambda b: top_share(_outgoing_sites(b)),
        ),
        share(
            "link_outgoing_https_share",
            "Share of the links to other hosts that use HTTPS.",
            lambda b: mean(link.url.startswith("https:") for link in outgoing_links(b)),
        ),
        count(
            "link_nofollow_count",
            "Links marked `nofollow`.",
            lambda b: sum("nofollow" in link.rel for link in b.home.links),
        ),
        count(
            "link_social_count",
            "Links to social networks and code hosts.",
            lambda b: sum(n for site, n in _outgoing_sites(b).items() if _SOCIAL.fullmatch(site)),
        ),
        count(
            "link_image_count",
            "Links that contain an image.",
            lambda b: sum(link.anchor.has_image for link in b.home.links),
        ),
        count(
            "link_unlabelled_count",
            "Links without text.",
            lambda b: sum(not link.label for link in b.home.links),
        ),
        count(
            "link_fragment_count",
            "Anchors whose `href` starts with `#`, and so stays within the page.",
            lambda b: _written_as("#", b),
        ),
        count("link_mailto_count", "`mailto:` anchors.", lambda b: _written_as("mailto:", b)),
        count(
            "link_script_count", "`javascript:` anchors.", lambda b: _written_as("javascript:", b)
        ),
        *summary_statistics(
            "link_label_{}_chars",
            "characters",
            "length of the links' texts",
            _label_lengths,
            ("linkLabelLengthAve", "linkLabelLengthMedian", "linkLabelLengthDev"),
        ),
        count(
            "link_feed_count",
            "Links whose URL or text suggests a feed.",
            lambda b: sum(map(is_feed_link, b.home.links)),
            "nrhtmlLinkstoFeeds",
        ),
        count(
            "link_alternate_feed_count",
            "Feeds named by `<link rel=alternate>`.",
            lambda b: sum(f.is_certain or f.url == b.feed_url for f in alternate_feeds(b.home)),
            "nrAlternateLinkstoFeeds",
        ),
        _leads_to(
            "link_has_about",
            "The home page links to an about page or an imprint, by the link's URL or text.",
            ABOUT,
        ),
        _leads_to(
            "link_has_archive",
            "The home page links to an archive of posts, or to a month of it.",
            _ARCHIVE,
        ),
        _leads_to(
            "link_has_next_page", "The home page links to a second page of posts.", _NEXT_PAGE
        ),
    ),
)
