"""Migrate an archived page to HTML5's elements, and check in Chromium that it looks the same."""

from collections import Counter
from dataclasses import dataclass

from blogquality.analysis.changes.rendering import Assets, Browser
from blogquality.extract.html.migration import MarkupRange, RewriteMethod, migrated, stretches_of
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import numbered_tree, segment, without_unseen


@dataclass
class Migration:
    """A page in HTML5's elements."""

    markup: str
    ways: Counter[RewriteMethod]
    """How many stretches of elements went each way."""
    is_unchanged: bool | None = None
    """Whether it looks as before, pixel for pixel. None if that was not checked."""


def migrate(page: Page) -> Migration:
    """Without a browser, nothing is renamed, since the style sheets may name its `div`."""
    stretches = stretches_of(segment(without_unseen(numbered_tree(page))))
    ways = {
        each: next(way for way in each.ways if way is not RewriteMethod.RENAMED)
        for each in stretches
    }
    return Migration(migrated(page, ways), Counter(ways.values()))


def migrate_checked(page: Page, browser: Browser, assets: Assets) -> Migration:
    """Each block goes the best way that leaves the look as it is, and so does the doctype."""
    stretches = stretches_of(browser.render(page, assets).segments)
    before = browser.screenshot(page.url, page.new_tree().html or "", assets)

    def keeps_look(ways: dict[MarkupRange, RewriteMethod], *, new_doctype: bool = False) -> bool:
        markup = migrated(page, ways, new_doctype=new_doctype)
        return browser.screenshot(page.url, markup, assets) == before

    ways = {each: each.ways[0] for each in stretches}
    if not keeps_look(ways):
        ways = {each: each.ways[-1] for each in stretches}
        for each in stretches:
            kept = (way for way in each.ways[:-1] if keeps_look(ways | {each: way}))
            ways[each] = next(kept, ways[each])
    is_standard = keeps_look(ways, new_doctype=True)
    markup = migrated(page, ways, new_doctype=is_standard)
    return Migration(markup, Counter(ways.values()), is_standard or keeps_look(ways))
