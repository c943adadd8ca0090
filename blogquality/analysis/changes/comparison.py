"""Compare two captures of a page, and present the result as JSON or side by side in HTML."""

from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from blogquality.analysis.changes.blocks import DiffBlock, DiffItem, blocks_of
from blogquality.analysis.changes.diff import Diff
from blogquality.analysis.changes.timeline import Row, Timeline
from blogquality.errors import UserError
from blogquality.extract.html.page import Page
from blogquality.storage.index.store import Index
from blogquality.utils.periods import Period

if TYPE_CHECKING:
    from blogquality.analysis.changes.rendering import Browser

SAME_LAYOUT = 0.95


@dataclass
class PageVersion:
    """One capture of a page, split into blocks for a diff."""

    row: Row
    """The capture's row in the index's `archived`."""
    url: str
    captured_at: str
    blocks: list[DiffBlock]
    missing: list[str] | None
    """The URLs of the assets that its rendering lacked; None if it was not rendered."""

    @classmethod
    def of(cls, index: Index, row: Row, browser: "Browser | None" = None) -> "PageVersion":
        """Load a row of the index's `archived`. With a browser, the page is laid out."""
        page, at = page_of(index, row), f"{row['captured_at']:%FT%TZ}"
        if browser is None:
            return cls(row, page.url, at, blocks_of(page), None)
        rendering = browser.render(page, Timeline(index).assets(row))
        return cls(row, page.url, at, blocks_of(page, rendering.segments), rendering.missing)


def page_of(index: Index, row: Row) -> Page:
    if page := index.capture(row).page:
        return page
    raise UserError(f"the capture of {row['url']} is no HTML page; name a page")


def previous_version(index: Index, row: Row, when: Period | None) -> Row:
    """The capture to compare `row` with.

    With `when` it is the capture of that time. Without, it is the latest earlier capture whose body
    differs, or the first capture if none does.
    """
    timeline = Timeline(index)
    if when:
        return timeline.require(row["url"], when)
    earlier = [
        k
        for k in timeline.versions(row["key"])
        if (k["captured_at"], k["id"]) < (row["captured_at"], row["id"])
    ]
    if not earlier:
        raise UserError(f"{row['url']} has no earlier capture; blogquality watch makes more")
    # One body has as many digests as it has compressions.
    body = index.capture(row).body
    others = (k for k in reversed(earlier) if k["digest"] != row["digest"])
    return next(
        (k for k in others if k["status"] == 200 and index.capture(k).body != body), earlier[0]
    )


class PageComparison:
    """Two versions of a page and their diff, in the forms that are shown to users."""

    def __init__(self, old: PageVersion, new: PageVersion) -> None:
        self.old, self.new, self.diff = old, new, Diff(old.blocks, new.blocks)

    def to_json(self) -> dict[str, Any]:
        data = {
            "url": self.new.url,
            "old": self.old.captured_at,
            "new": self.new.captured_at,
            "importance": self.diff.importance,
            "new_posts": list(self.diff.new_posts),
            "changes": [change.to_json() for change in self.diff.changes],
        }
        if self.old.missing is None or self.new.missing is None:
            return data
        similarity = self.diff.layout_similarity
        missing = sorted({*self.old.missing, *self.new.missing})
        is_same_layout = similarity is None or similarity >= SAME_LAYOUT
        looks_same = is_same_layout and self.diff.importance < 0.01
        looks_same &= set(self.old.missing) == set(self.new.missing)
        return data | {
            "layout": similarity,
            "looks_same": looks_same,
            "approximate": bool(missing),
            "missing": missing,
        }

    def rows(self) -> list[dict[str, Any]]:
        """The side-by-side table: for each block, lines of old item, new item and operation."""
        diff = self.diff
        states = {
            k: change.operation for change in diff.changes for k in (change.old, change.new) if k
        }
        sides = [(diff.blocks[k].items if k in diff.blocks else [], k.items, k) for k in diff.new]
        for n, block in enumerate(diff.old):
            if block not in diff.blocks.values():
                sides.insert(n, (block.items, [], block))
        return [
            {"label": block.segment.label, "lines": _lines(old, new, diff.items, states)}
            for old, new, block in sides
        ]

    def html(self) -> str:
        """A page that stands alone, with both versions side by side."""
        from jinja2 import Environment

        source = files(__package__).joinpath("comparison.html").read_text("utf-8")
        template = Environment(autoescape=True).from_string(source)
        return template.render(data=self.to_json(), rows=self.rows())


Line = tuple[DiffItem | None, DiffItem | None, str]


def _lines(
    old: list[DiffItem],
    new: list[DiffItem],
    pairs: dict[DiffItem, DiffItem],
    states: dict[DiffItem, str],
) -> list[Line]:
    places, at, lines = {item: n for n, item in enumerate(old)}, 0, list[Line]()
    for item in new:
        place = places.get(pairs.get(item, item), -1) if states.get(item) != "moved" else -1
        if place >= at and all(k in states for k in old[at:place]):
            lines += [(k, None, states[k]) for k in old[at:place]]
            lines.append((old[place], item, states.get(item, "same")))
            at = place + 1
        else:
            lines.append((None, item, states.get(item, "same")))
    return lines + [(k, None, states.get(k, "same")) for k in old[at:]]
