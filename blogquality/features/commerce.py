"""Columns on ads, trackers, affiliate links, pop-ups and paywalls."""

import re
from collections.abc import Callable

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.extract.hosts import KINDS
from blogquality.extract.html.embeds import embedded_urls
from blogquality.extract.html.page import Link, Page
from blogquality.extract.html.zones import Zone
from blogquality.features.column import Column, Group
from blogquality.features.evidence import evidence_column, home_and_posts, opening_tag
from blogquality.platforms.recognition import PATTERNS

_AD_SLOT = re.compile(
    r"(?<!\S)(?:adsbygoogle|div-gpt-ad|ezoic-pub-ad|yandex_rtb|adthrive-ad|carbonads|wwads-cn"
    r"|(?:ads?|advert(?:isement)?)[-_](?:slot|unit|banner|container|wrapper|box)(?!\S))"
)
_POPUP = re.compile(
    r"(?:newsletter|subscri\w{2,5}|sign-?up|opt-?in|exit)[-_]?(?:popup|modal|overlay|intent)"
    r"|(?:popup|modal)[-_](?:newsletter|subscri|sign-?up)|pum-overlay|elementor-location-popup"
)
_PAYWALL = re.compile(rf"(?<!\S)(?:paywall|{PATTERNS.paywall_class}|(?:members|subscribers?)-only)")
_STOCK_SCRIPT = re.compile(PATTERNS.stock_script)
_NOT_FREE = re.compile(r'isAccessibleForFree"\s*:\s*"?[Ff]alse')
_AFFILIATE_URL = re.compile(
    r"//(?:www\.)?amazon\.[a-z.]+/.*[?&]tag=|[?&](?:aff|aff_?id|affiliate(?:_id)?|a_aid|irclickid)="
    r"|[?&]utm_medium=affiliate|//(?:www\.)?booking\.com/.*[?&]aid=",
    re.I,
)
_DONATION = re.compile(
    r"//(?:www\.)?(?:(?:patreon|ko-fi|buymeacoffee|liberapay|opencollective|steadyhq|afdian)\.com/"
    r"|paypal\.me/|paypal\.com/(?:donate|paypalme)|boosty\.to/|github\.com/sponsors/)"
)


@once_per_blog
def _services(blog: Blog) -> dict[str, dict[str, str]]:
    """For each kind of host list, the entries that the blog loads from, and where it does."""
    found: dict[str, dict[str, str]] = {kind: {} for kind in KINDS}
    for page in home_and_posts(blog):
        for element, url in embedded_urls(page):
            if element == "inline script" and _STOCK_SCRIPT.search(url):
                continue
            for kind, entry in blog.hosts.services(element, url, page.url):
                found[kind].setdefault(entry, f"{element} loads {url[:120]} on {page.url}")
    return found


def _used(kind: str) -> Callable[[Blog], list[str]]:
    return lambda blog: list(_services(blog)[kind].values())


@once_per_blog
def _candidate_boxes(blog: Blog) -> list[tuple[Page, list[tuple[str, str]]]]:
    """Each page's elements that may be ads, pop-ups or paywalls: class and id, and start tag."""
    return [(page, _candidate_boxes_of(page)) for page in home_and_posts(blog)]


def _candidate_boxes_of(page: Page) -> list[tuple[str, str]]:
    hints = ("ad", "pop", "modal", "-overlay", "intent", "paywall", "-only", "-cta", "_rtb")
    present = [hint for hint in hints if hint in page.html]
    selector = ", ".join(f"[{name}*='{hint}']" for name in ("class", "id") for hint in present)
    return [
        (f"{node.attributes.get('class')} {node.id}", opening_tag(node))
        for node in (page.css(selector) if selector else ())
        if node.tag not in ("link", "style", "body")
    ]


def _boxes(pattern: re.Pattern[str], blog: Blog) -> list[str]:
    """The matching elements of the one page with most, so that a theme's box counts only once."""
    by_page = (
        [f"{tag} on {page.url}" for names, tag in boxes if pattern.search(names)]
        for page, boxes in _candidate_boxes(blog)
    )
    return max(by_page, key=len)


def ad_signs(blog: Blog) -> list[str]:
    """The evidence that a blog has ads: networks that it loads from, and places for ads."""
    return _used("ads")(blog) + _boxes(_AD_SLOT, blog)


def _paywall_signs(blog: Blog) -> list[str]:
    marked = (page for page in home_and_posts(blog) if _NOT_FREE.search(page.html))
    declared = [f"isAccessibleForFree is false on {page.url}" for page in marked]
    return declared + _used("paywalls")(blog) + _boxes(_PAYWALL, blog)


@once_per_blog
def _own_links(blog: Blog) -> dict[str, tuple[Link, Page]]:
    """The distinct links, less those that commenters left."""
    found: dict[str, tuple[Link, Page]] = {}
    for page in home_and_posts(blog):
        for link in page.links:
            if (not link.is_internal or link.rel) and page.zone_of(link) is not Zone.COMMENTS:
                found.setdefault(link.url, (link, page))
    return found


def _links(test: Callable[[Link, Blog], object]) -> Callable[[Blog], list[str]]:
    return lambda blog: [
        f"link to {url} on {page.url}"
        for url, (link, page) in _own_links(blog).items()
        if test(link, blog)
    ]


def is_affiliate(url: str, blog: Blog) -> bool:
    is_listed = "affiliates" in blog.hosts.kinds_of(url)
    return is_listed or ("?" in url and bool(_AFFILIATE_URL.search(url)))


def _notices(blog: Blog) -> list[str]:
    return [f'says "{b.text[:80]}"' for b in blog.home.blocks if b.zone is Zone.NOTICE][:1]


def _flag(name: str, meaning: str, find: Callable[[Blog], list[str]]) -> Column:
    return evidence_column(name, meaning, find, bool)


COMMERCE = Group(
    "Commerce",
    "Signs that a blog earns money or follows its readers, sought on the home page and "
    "the sampled posts. No script is run, so what a tag manager adds later is not seen. "
    "Services are recognised by [host lists](measuring.md#host-lists). The WARC keeps "
    "the elements and links behind each value, and `blogquality check` shows them.",
    (
        evidence_column(
            "commerce_ad_network_count",
            "Ad networks' hosts from which the pages load something.",
            _used("ads"),
        ),
        evidence_column(
            "commerce_ad_slot_count",
            "Elements whose class or id marks a place for an ad, on the page that has the most.",
            lambda b: _boxes(_AD_SLOT, b),
        ),
        _flag(
            "commerce_has_ads",
            "The blog loads from an ad network, or has a place for an ad.",
            ad_signs,
        ),
        evidence_column(
            "commerce_tracker_count",
            "Analytics services' and trackers' hosts from which the pages load something.",
            _used("trackers"),
        ),
        evidence_column(
            "commerce_affiliate_link_count",
            "Distinct affiliate links.",
            _links(lambda link, blog: is_affiliate(link.url, blog)),
        ),
        evidence_column(
            "commerce_sponsored_link_count",
            "Distinct links marked `rel=sponsored`.",
            _links(lambda link, _: "sponsored" in link.rel),
        ),
        evidence_column(
            "commerce_donation_link_count",
            "Distinct links to donation services.",
            _links(lambda link, _: _DONATION.search(link.url)),
        ),
        evidence_column(
            "commerce_popup_count",
            "Sign-up pop-ups, and services that show them.",
            lambda b: _used("popups")(b) + _boxes(_POPUP, b),
        ),
        _flag(
            "commerce_has_paywall",
            "The blog has a paywall: some text is only for paying readers.",
            _paywall_signs,
        ),
        _flag("commerce_has_consent_notice", "The home page has a cookie notice.", _notices),
    ),
)
