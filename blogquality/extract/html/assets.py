"""The style sheets and images that a page needs to look as it did."""

from collections.abc import Iterable

from blogquality.extract.html.page import Page, source_of
from blogquality.extract.html.styles import addresses_in


def assets_of(page: Page) -> tuple[list[str], list[str]]:
    """The URLs of a page's style sheets, and those of its images."""
    sheets = [node.attributes.get("href") for node in page.css("link[rel~=stylesheet i]")]
    images = [source_of(node.attributes) for node in page.css("img")]
    styles = [node.text() for node in page.css("style")]
    styles += [node.attributes["style"] or "" for node in page.css("[style*='url(']")]
    embedded = [address for style in styles for address in addresses_in(style)]
    return _resolved(page, sheets), _resolved(page, images + embedded)


def _resolved(page: Page, written: Iterable[str | None]) -> list[str]:
    return [url for address in written if address and (url := page.resolve(address))]
