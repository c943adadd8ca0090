"""Migrate an archived page to HTML5's elements, and check in Chromium that it looks the same."""

from collections import Counter
from dataclasses import dataclass

from blogquality.analysis.changes.rendering import Assets, Browser
from blogquality.extract.html.migration import MarkupRange, RewriteMethod, migrated, ranges_of
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import numbered_tree, segment, without_unseen


@dataclass
class Migration:
    """A page in HTML5's elements."""

    markup: str
    ways: Counter[RewriteMethod]
    """How many ranges of elements each method was used for."""
    is_unchanged: bool | None = None
    """Whether it looks as before, pixel for pixel. None if that was not checked."""


def migrate(page: Page) -> Migration:
    """Without a browser, nothing is renamed, since the style sheets may name its `div`."""
    ranges = ranges_of(segment(without_unseen(numbered_tree(page))))
    methods = {
        each: next(method for method in each.methods if method is not RewriteMethod.RENAMED)
        for each in ranges
    }
    return Migration(migrated(page, methods), Counter(methods.values()))


def migrate_checked(page: Page, browser: Browser, assets: Assets) -> Migration:
    """Rewrite each block by the best method that keeps the look; then the doctype, if it does."""
    ranges = ranges_of(browser.render(page, assets).segments)
    before = browser.screenshot(page.url, page.new_tree().html or "", assets)

    def keeps_look(methods: dict[MarkupRange, RewriteMethod], *, new_doctype: bool = False) -> bool:
        markup = migrated(page, methods, new_doctype=new_doctype)
        return browser.screenshot(page.url, markup, assets) == before

    methods = {each: each.methods[0] for each in ranges}
    if not keeps_look(methods):
        methods = {each: each.methods[-1] for each in ranges}
        for each in ranges:
            kept = (method for method in each.methods[:-1] if keeps_look(methods | {each: method}))
            methods[each] = next(kept, methods[each])
    is_standard = keeps_look(methods, new_doctype=True)
    markup = migrated(page, methods, new_doctype=is_standard)
    return Migration(markup, Counter(methods.values()), is_standard or keeps_look(methods))
