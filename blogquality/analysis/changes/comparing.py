"""Two captures of a page, their diff, and its page with both side by side."""

from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from blogquality.analysis.changes.blocks import Block, Item, blocks_of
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
class Version:
    url: str
    captured_at: str
    blocks: list[Block]
    missing: list[str] | None
    """What a rendering lacked; None if there was none."""

    @classmethod
    def of(cls, index: Index, row: Row, browser: "Browser | None" = None) -> "Version":
        page, at = _page(index, row), f"{row['captured_at']:%FT%TZ}"
        if browser is None:
            return cls(page.url, at, blocks_of(page), None)
        rendering = browser.render(page, Timeline(index).assets(row))
        return cls(page.url, at, blocks_of(page, rendering.segments), rendering.missing)


def _page(index: Index, row: Row) -> Page:
    if page := index.capture(row).page:
        return page
    raise UserError(f"the capture of {row['url']} is no HTML page; name a page")


def previous_version(index: Index, row: Row, when: Period | None) -> Row:
    """The one at a time; or else the last page before it that differs, or else the first."""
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


class Comparison:
    def __init__(self, old: Version, new: Version) -> None:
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
        likeness = self.diff.layout_likeness
        missing = sorted({*self.old.missing, *self.new.missing})
        looks_same = (likeness is None or likeness >= SAME_LAYOUT) and self.diff.importance < 0.01
        looks_same &= set(self.old.missing) == set(self.new.missing)
        return data | {
            "layout": likeness,
            "looks_same": looks_same,
            "approximate": bool(missing),
            "missing": missing,
        }

    def rows(self) -> list[dict[str, Any]]:
        """For each block, its lines: an old item, a new one, and what became of the one."""
        diff = self.diff
        states = {
            k: change.operation for change in diff.changes for k in (change.old, change.new) if k
        }
        pairs: list[tuple[Block | None, Block | None]] = [
            (diff.blocks.get(block), block) for block in diff.new
        ]
        for n, block in enumerate(diff.old):
            if block not in diff.blocks.values():
                pairs.insert(n, (block, None))
        return [
            {
                "label": either.segment.label,
                "lines": _lines(
                    old.items if old else [], new.items if new else [], diff.items, states
                ),
            }
            for old, new in pairs
            if (either := new or old)
        ]

    def html(self) -> str:
        from jinja2 import Environment

        source = files(__package__).joinpath("comparison.html").read_text("utf-8")
        return (
            Environment(autoescape=True)
            .from_string(source)
            .render(data=self.to_json(), rows=self.rows())
        )


Line = tuple[Item | None, Item | None, str]


def _lines(
    old: list[Item], new: list[Item], pairs: dict[Item, Item], states: dict[Item, str]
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
