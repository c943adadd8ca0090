"""What a blog's own pages look like, so that a stranger's page at its address can be told."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from xxhash import xxh32_intdigest

from blogquality.extract import urls
from blogquality.extract.hosts import HostLists
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.extract.html.zones import Zone
from blogquality.features.writing.vice import is_spam_page
from blogquality.posts.ownership import names_in, share_a_name
from blogquality.posts.sketch import Sample

_TRAITS, _LEAST_TRAITS, _THEMES, _NAMES, _NAME_CHARS = 64, 3, 8, 16, 100
_SAME_THEME, _KNOWN_THEME = 0.5, 0.9
_ELEMENTS = 3_000
_LOGO_LINKS = 'a[href]:not([href*="#"], [href=""], li a)'
"""Neither "Skip to content" nor a menu's "Home", in whatever language."""
_NO_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(frozen=True)
class Look:
    """The names and themes that a blog has had, the latest first."""

    names: tuple[str, ...] = ()
    themes: tuple[Sample, ...] = ()
    """For each, a sample of its classes, its files, and the links and texts around its posts."""
    has_vice: bool = False
    """Whether the blog itself is about gambling or the like, so that such words tell nothing."""

    @classmethod
    def of(cls, page: Page) -> Self:
        theme = _theme_of(page)
        themes = (theme,) if len(theme.hashes) >= _LEAST_TRAITS else ()
        return cls(tuple(sorted(_names_on(page)))[:_NAMES], themes)

    def with_page(self, page: Page) -> "Look":
        """The look with a page that is known to be the blog's."""
        return self.joined(Look.of(page))

    def joined(self, later: "Look") -> "Look":
        known = (k for k in self.themes if not _overlaps((k,), later.themes, _KNOWN_THEME))
        names = tuple(dict.fromkeys((*later.names, *self.names)))[:_NAMES]
        return Look(names, (*later.themes, *known)[:_THEMES], self.has_vice or later.has_vice)

    def shares_name(self, other: "Look") -> bool:
        return share_a_name(self.names, other.names)

    def shares_theme(self, other: "Look") -> bool:
        return _overlaps(self.themes, other.themes, _SAME_THEME)

    def resembles(self, other: "Look") -> bool:
        return self.shares_name(other) or self.shares_theme(other)

    def is_own(self, page: Page) -> bool | None:
        """Whether a page is one of the blog's. None if it has only its name or only its theme."""
        if parking_signs(page, _shipped_hosts()) or (not self.has_vice and is_spam_page(page)):
            return False
        if not (self.names or self.themes):
            return None
        other = Look.of(page)
        has_name, has_theme = self.shares_name(other), self.shares_theme(other)
        if has_theme and (has_name or not (self.names and other.names)):
            return True
        can_tell = self.themes and (other.themes or (self.names and other.names))
        return False if can_tell and not (has_name or has_theme) else None

    def to_json(self) -> dict[str, Any]:
        themes = [[theme.limit, *theme.hashes] for theme in self.themes]
        return {"names": list(self.names), "themes": themes, "has_vice": self.has_vice}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        themes = tuple(Sample(hashes, limit) for limit, *hashes in data["themes"])
        return cls(tuple(data["names"]), themes, data["has_vice"])


def _names_on(page: Page) -> set[str]:
    """What the page calls its site. A post's title has the post's own heading too."""
    site = urls.site_of(page.url)
    headings = {name for node in page.css("h1, h2")[:20] for name in names_in(node.text()[:300])}
    folder = urls.identity(urls.origin_of(page.url) + urls.folder_of(page.url))
    title = page.title or ""
    is_one_part = len(parts := names_in(title)) < 2
    is_front = urls.identity(page.url) == site
    names = set(parts if is_front else () if is_one_part else (parts - headings or parts))
    names.update(names_in(page.meta("og:site_name")))
    for node in page.css(_LOGO_LINKS)[:30]:
        url = page.resolve(node.attributes["href"] or "")
        if url and f"{folder}/".startswith(f"{urls.identity(url)}/") and node.text(strip=True):
            names.update(names_in(node.text()[:300]))
            break
    return {name for name in names if len(name) <= _NAME_CHARS}


def _theme_of(page: Page) -> Sample:
    traits: set[str] = set()
    for node in page.css("body [class], body [id]")[:_ELEMENTS]:
        given = node.attributes
        if node.tag not in ("span", "code", "pre", "img", "h2", "h3", "h4"):  # a post's own
            names = (*(given.get("class") or "").split()[:1], given.get("id") or "")
            traits.update(name.translate(_NO_DIGITS) for name in names if name)
    files = (*page.urls_at('link[rel~="stylesheet" i]'), *page.urls_at("script[src]", "src"))
    traits.update(urls.path_of(url).translate(_NO_DIGITS) for url in files)
    traits.update(page.urls_at('link[rel~="alternate" i][type]')[:2])
    traits.update(
        block.text[:80].translate(_NO_DIGITS) for block in page.blocks if block.zone is Zone.CHROME
    )
    hashes = (xxh32_intdigest(trait.encode(errors="replace")) for trait in traits)
    return Sample.of(sorted(hashes), _TRAITS)


def _overlaps(ones: tuple[Sample, ...], others: tuple[Sample, ...], share: float) -> bool:
    return any(one.overlap(other, _LEAST_TRAITS) >= share for one in ones for other in others)


@cache
def _shipped_hosts() -> HostLists:
    return HostLists({})
