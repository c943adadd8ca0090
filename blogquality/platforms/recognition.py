"""The list of platforms, and which of them made a page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.html.marks import Marks, either
from blogquality.extract.html.page import Page
from blogquality.platforms.base import Platform
from blogquality.platforms.bear import BEAR
from blogquality.platforms.beehiiv import BEEHIIV
from blogquality.platforms.blogger import BLOGGER
from blogquality.platforms.devto import DEVTO
from blogquality.platforms.dreamwidth import DREAMWIDTH
from blogquality.platforms.feed_services import FEED_SERVICES
from blogquality.platforms.ghost import GHOST
from blogquality.platforms.hashnode import HASHNODE
from blogquality.platforms.hatena import HATENA
from blogquality.platforms.hexo import HEXO
from blogquality.platforms.hugo import HUGO
from blogquality.platforms.jekyll import JEKYLL, OCTOPRESS
from blogquality.platforms.livejournal import LIVEJOURNAL
from blogquality.platforms.medium import MEDIUM
from blogquality.platforms.microblog import MICROBLOG
from blogquality.platforms.nikola import NIKOLA
from blogquality.platforms.others import OTHERS, UNRECOGNISED
from blogquality.platforms.patterns import Patterns
from blogquality.platforms.pelican import PELICAN
from blogquality.platforms.site_structure import SiteStructure
from blogquality.platforms.squarespace import SQUARESPACE
from blogquality.platforms.substack import SUBSTACK
from blogquality.platforms.tumblr import TUMBLR
from blogquality.platforms.typepad import TYPEPAD
from blogquality.platforms.wix import WIX
from blogquality.platforms.wordpress import WORDPRESS
from blogquality.platforms.writeas import WRITEAS, WRITEFREELY

SHIPPED = (
    WORDPRESS,
    BLOGGER,
    GHOST,
    OCTOPRESS,
    HEXO,
    HUGO,
    PELICAN,
    JEKYLL,
    NIKOLA,
    SUBSTACK,
    TUMBLR,
    SQUARESPACE,
    BEAR,
    BEEHIIV,
    DEVTO,
    DREAMWIDTH,
    HASHNODE,
    HATENA,
    LIVEJOURNAL,
    MEDIUM,
    MICROBLOG,
    TYPEPAD,
    WIX,
    WRITEAS,
    WRITEFREELY,
    *OTHERS,
)
"""Of two platforms whose traces a page has, the earlier one made it."""
MARKS = Marks.union(each.marks for each in (*SHIPPED, UNRECOGNISED))
PATTERNS = Patterns.union((*(each.patterns for each in (*SHIPPED, UNRECOGNISED)), FEED_SERVICES))
_SHIPPED_PATTERNS = {Patterns(), *(each.patterns for each in SHIPPED)}
"""A user may derive a platform from a shipped one, and so have its patterns."""
_HOSTS = {k.blog_host: re.compile(rf"(?:^|\.)(?:{k.blog_host})$") for k in _SHIPPED_PATTERNS}
_FIRST_WORD = re.compile(r"[^\W\d_][\w.]{1,30}")


class Platforms:
    """The platforms that a run knows: the user's own, and then the shipped ones."""

    def __init__(self, own: Iterable[Platform] = ()) -> None:
        self.own = tuple(own)
        self.extra_marks = Marks.union(each.marks for each in self.own)
        self._by_name = {each.name: each for each in self.own}
        for shipped in SHIPPED:
            self._by_name.setdefault(shipped.name, shipped)
        self._limiting = [each for each in self if each.shared_delay or each.banned_paths]
        for platform in self.own:
            if platform.patterns not in _SHIPPED_PATTERNS:
                raise UserError(
                    f"cannot use {platform.name} of PLATFORMS: only built-in platforms can have "
                    "patterns, as these must be the same in every run; leave them out"
                )

    def __iter__(self) -> Iterator[Platform]:
        """All of them, the user's own first."""
        return iter(self._by_name.values())

    def named(self, name: str | None) -> Platform:
        """The platform with this name, or else one of which only the name is known."""
        return self._by_name.get(name or "") or Platform(name or "")

    def recognise(self, page: Page, feed_generator: str = "") -> Platform:
        """The platform that made a page, by its generator tag, its feed's, its host or its markup.

        An unknown one is named after the first word of the page's tag, and has an empty name if
        there is no tag.
        """
        nodes = page.css('meta[name="generator" i]')
        tags = [(node.attributes.get("content") or "").lower() for node in nodes]
        for group in (self.own, SHIPPED):
            tagged = [each for each in group if each.has_generator_tag]
            found = _by_tag(tagged, tags) or _by_tag(group, [feed_generator.lower()])
            hosts = [each for each in group if not found or each.built_with == found.name]
            if found := _by_signature(hosts, page.url, page) or found or _by_trace(group, page):
                return self._by_name[found.name]
        first_word = _FIRST_WORD.search(tags[0]) if tags else None
        return Platform(first_word[0] if first_word else "")

    def limiting(self, url: str, page: Page | None = None) -> Platform | None:
        """The platform at a URL, if it has limits. An own domain shows it only on its pages."""
        found = _by_signature(self._limiting, url, page)
        if page and not found and any(each in self._limiting for each in self.own):
            found = self.recognise(page)
        return found if found in self._limiting else None

    def of_generator(self, generator: str) -> Platform | None:
        """The platform that a feed's generator names."""
        return _by_tag([*self], [generator.lower()])

    def structure_of(self, page: Page, feed_generator: str = "") -> SiteStructure | None:
        """The structure of the page's site, if its engine is certain and has one."""
        for platform in self:
            if (site := platform.structure) and (
                site.is_signed(page)
                or (site.states_kind(page) and self.recognise(page, feed_generator) is platform)
            ):
                return site
        return None


def marks_for(page: Page) -> Marks:
    """All marks that count on a page: the shipped ones, and those of the user's platforms."""
    return with_shipped(page.extra_marks)


@lru_cache(maxsize=16)
def with_shipped(marks: Marks) -> Marks:
    """The marks of the user's platforms together with those of the shipped ones."""
    return Marks.union((MARKS, marks))


def _by_tag(platforms: Sequence[Platform], tags: list[str]) -> Platform | None:
    for tag in filter(None, tags):
        if named := [each for each in platforms if each.name in tag]:
            return min(named, key=lambda each: tag.index(each.name))
    return None


def _by_signature(platforms: Sequence[Platform], url: str, page: Page | None) -> Platform | None:
    """By the host, or by an element. One search rules out all signatures on most pages."""
    host = urls.host_of(url)
    for each in platforms:
        if each.patterns.blog_host and _HOSTS[each.patterns.blog_host].search(host):
            return each
    signed = [each for each in platforms if each.signature]
    if page and signed and page.has(either(*(each.signature for each in signed))):
        return next((each for each in signed if page.has(each.signature)), None)
    return None


def _by_trace(platforms: Sequence[Platform], page: Page) -> Platform | None:
    return next((each for each in platforms for trace in each.traces if trace in page.html), None)
