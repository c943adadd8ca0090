"""The operators of Pehlivan, Doucet and Gançarski, as SQL functions. Their semantics are ours."""

from collections.abc import Callable
from typing import Any

from blogquality.analysis.changes.timeline import Row, Timeline, key_for, period_of
from blogquality.storage.index.store import Index

_LINK = (
    "STRUCT(source VARCHAR, target VARCHAR, anchor VARCHAR, kind VARCHAR, "
    "rel VARCHAR, votes BOOLEAN)[]"
)
_STEP = "STRUCT(url VARCHAR, depth INTEGER, captured_at TIMESTAMP)[]"
_GIVEN = "address, moment::VARCHAR, mode"
MACROS = {
    "page_at": f"""(address, moment, mode := 'recent') AS TABLE SELECT * EXCLUDE (id)
        FROM numbered_captures WHERE id = (SELECT find_page({_GIVEN}))""",
    "out_links": f"""(address, moment, mode := 'recent') AS TABLE
        SELECT unnest(find_out({_GIVEN}), max_depth := 2)""",
    "in_links": f"""(address, moment, mode := 'recent') AS TABLE
        SELECT unnest(find_in({_GIVEN}), max_depth := 2)""",
    "jump": f"""(address, moment, fewest, most, mode := 'recent') AS TABLE
        SELECT unnest(find_jump({_GIVEN}, fewest, most), max_depth := 2)""",
}
Register = Callable[[str, Callable[..., Any], list[str], str], None]


def register_operators(index: Index, register: Register) -> None:
    def page(url: str, moment: str, mode: str) -> Row | None:
        return Timeline(index, mode).page(key_for(url), period_of(moment))

    def find_page(url: str, moment: str, mode: str) -> int | None:
        return (page(url, moment, mode) or {}).get("id")

    def find_out(url: str, moment: str, mode: str) -> list[Row]:
        return _only(_LINK, Timeline(index, mode).links_out(page(url, moment, mode)))

    def find_in(url: str, moment: str, mode: str) -> list[Row]:
        return _only(_LINK, Timeline(index, mode).links_in(key_for(url), period_of(moment)))

    def find_jump(url: str, moment: str, mode: str, least: int, most: int) -> list[Row]:
        steps = Timeline(index, mode).jump(key_for(url), period_of(moment), least, most)
        return _only(_STEP, steps)

    texts = ["VARCHAR"] * 3
    register("find_page", find_page, texts, "BIGINT")
    register("find_out", find_out, texts, _LINK)
    register("find_in", find_in, texts, _LINK)
    register("find_jump", find_jump, [*texts, "INTEGER", "INTEGER"], _STEP)


def _only(kind: str, rows: list[Row]) -> list[Row]:
    names = [field.split()[0] for field in kind.removeprefix("STRUCT(").split(", ")]
    return [{name: row[name] for name in names} for row in rows]
