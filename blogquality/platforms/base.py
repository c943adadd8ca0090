"""The description of a platform, which each module of this package fills in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Platform:
    """A blog engine or host: how it is recognised, and where it keeps things.

    It fetches nothing. All but the name is optional; the general rules serve for what is left out.
    """

    name: str
    """In lower case. It is the value of the column `generator`, and a page or feed whose generator
    tag contains it is this platform's."""
    traces: tuple[str, ...] = ()
    """Texts in a page's HTML, any of which shows the platform where no generator tag names one."""
    feed: str = ""
    """The path of its feed below the blog's folder, which is tried if a page names no feed."""
