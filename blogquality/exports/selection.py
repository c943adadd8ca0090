"""What an export is made from, and what it reports."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import pandas as pd

from blogquality.errors import UserError
from blogquality.storage.labels import label_key
from blogquality.tables.declared import BY_NAME, THESIS_NAMES, thesis_columns
from blogquality.tables.own_table import TableChunks
from blogquality.tables.reading import read_in_pieces
from blogquality.utils.messages import counted, listed
from blogquality.utils.progress import progress

if TYPE_CHECKING:
    from blogquality.storage.index.store import Index


class ExportSummary(NamedTuple):
    """What an export has written: the keys for `--json`, and the lines for people."""

    data: dict[str, Any]
    lines: list[str]

    @classmethod
    def of_rows(cls, rows: int, path: Path) -> Self:
        return cls({"rows": rows}, [f"Wrote {counted(rows, 'row')} to {path}."])


@dataclass
class Selection:
    """The blogs to export, and the options of `blogquality export`.

    The table and the index are opened when a format first asks for them; `opened` closes them.
    """

    sources: Sequence[Path] = ()
    """Collections or tables, to be joined."""
    only: Sequence[str] = ()
    """Only the blogs with these labels."""
    blog_urls: Sequence[str] = ()
    """Only these blogs, as the user typed them. It is for formats of posts and captures."""
    drop: Sequence[str] = ()
    thesis_features: bool = False
    """Only the columns that the thesis had, with `url` and `label`."""
    thesis_names: bool = False
    keep_text: bool = False
    labels: Sequence[str] = ()
    """Those that an ARFF file declares."""
    included: Sequence[str] = ()
    """What a dataset keeps that it would leave out, as keys of `EXCLUSIONS`."""
    warn: Callable[[list[str]], None] = lambda _: None
    opened: ExitStack = field(default_factory=ExitStack)

    @classmethod
    def of(cls, rows: pd.DataFrame, index: "Index | None" = None) -> Self:
        """Blogs that are chosen already. Their posts and captures need the collection's index."""
        selection = cls()
        selection.table = TableChunks.of(rows)
        if index:
            selection.index, selection.blogs = index, list(rows["url"])
        return selection

    @cached_property
    def index(self) -> "Index":
        from blogquality.storage.index.store import Index

        if len(self.sources) > 1:
            raise UserError("posts and captures are exported from one collection; merge them first")
        return self.opened.enter_context(Index(self.sources[0], is_frugal=True))

    @cached_property
    def blogs(self) -> list[str] | None:
        """The URLs of the chosen blogs, or None for the whole collection."""
        from blogquality.storage.index.directory import BlogDirectory
        from blogquality.storage.index.named_blogs import named_blogs

        named = named_blogs(self.index, self.blog_urls) if self.blog_urls else None
        if not self.only:
            return named
        directory = BlogDirectory(self.index.folder)
        labels = {directory.nodes.names[node]: blog.label for node, blog in directory.blogs.items()}
        wanted = self._wanted(labels.values(), "blog")
        return [url for url in named or labels if labels.get(url) in wanted]

    @cached_property
    def table(self) -> TableChunks:
        table = self.opened.enter_context(read_in_pieces(self.sources, self.drop))
        self.warn(table.overview.attrs.get("warnings", []))
        if not self.only:
            return table
        wanted = self._wanted(table.labels, "row")

        def kept(frame: pd.DataFrame) -> pd.DataFrame:
            return frame[frame["label"].isin(wanted)]

        return TableChunks(kept(table.overview), map(kept, table.frames))

    def _wanted(self, labels: Iterable[str], noun: str) -> list[str]:
        """Those of the labels that `only` names, in any spelling."""
        known, keys = sorted(set(labels) - {""}), set(map(label_key, self.only))
        if wanted := [label for label in known if label_key(label) in keys]:
            return wanted
        none = "none has a label yet; give some under Review in blogquality serve"
        there = f"the labels are {listed(known)}" if known else none
        raise UserError(f"no {noun} has the label {' or '.join(self.only)}; {there}")

    def frames(
        self, convert: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    ) -> Iterator[pd.DataFrame]:
        """The table in one or more pieces, with the declared types or as `convert` makes them."""
        total = len(self.table.overview)
        with progress("Writing rows") as advance:
            for frame in self.table.frames:
                kept = {"url", "label", *thesis_columns(frame)} if self.thesis_features else frame
                piece = (convert or _with_declared_types)(frame[[k for k in frame if k in kept]])
                yield piece.rename(columns=THESIS_NAMES) if self.thesis_names else piece
                advance(len(frame), total)

    def rows(self) -> Iterator[list[Any]]:
        """The table as lists of plain values, after a first list of the columns' names."""
        for n, frame in enumerate(self.frames()):
            yield from plain_rows(frame) if n else [list(frame), *plain_rows(frame)]

    def table_summary(self, path: Path) -> ExportSummary:
        return ExportSummary.of_rows(len(self.table.overview), path)


def plain_rows(frame: pd.DataFrame) -> list[list[Any]]:
    """The rows as Python's own values, with None for those that are missing."""
    rows: list[list[Any]] = frame.to_numpy(object, na_value=None).tolist()
    return rows


def _with_declared_types(frame: pd.DataFrame) -> pd.DataFrame:
    dtypes = {int: "Int64", bool: "boolean", str: "string", float: "float64"}
    known = {name: BY_NAME[name].type for name in frame if name in BY_NAME}
    is_number = pd.api.types.is_numeric_dtype
    fitting = {n: dtypes[t] for n, t in known.items() if is_number(frame[n]) != (t is str)}
    return frame.astype(fitting)
