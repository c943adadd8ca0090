"""What the item pipelines receive."""

from dataclasses import dataclass, field

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.extract.blog.blog import Blog
from blogquality.features.column import Value
from blogquality.storage.seed import Seed


@dataclass(eq=False, repr=False)
class BlogItem:
    """A blog on its way to a row. Seeds that turn out to be no blog never become items."""

    blog: Blog
    features: dict[str, Value]
    """The row so far, by column name."""
    seed: Seed
    evidence: dict[str, list[str]] = field(default_factory=dict)
    """For some columns, the findings that the value rests on."""
    fingerprints: dict[str, Fingerprint] = field(default_factory=dict)
    failed_pipelines: list[str] = field(default_factory=list)
    """Those that left a cell empty because its column raised an exception."""

    def __repr__(self) -> str:
        return f"<BlogItem {self.blog.url}>"
