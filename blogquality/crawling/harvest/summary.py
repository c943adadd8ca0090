"""What a harvest says when it ends."""

import shlex
from dataclasses import dataclass

from blogquality.crawling.harvest.report import BlogReport
from blogquality.crawling.harvest.report_files import FAILURES, REPORT
from blogquality.crawling.summary import duration
from blogquality.errors import harmless
from blogquality.storage.harvests import SPAM
from blogquality.utils.messages import counted
from blogquality.utils.options import current_caller, option

_LINES, _COMMANDS = 30, 10
_WORST_FIRST = ("unfinished", "unsure", "rejected", "likely", "certain")


@dataclass(frozen=True)
class HarvestSummary:
    """The result of a harvest, with the keys of `--json` as attributes.

    `fetched`, `requests` and `seconds` are of this run; the other counts include earlier runs.
    """

    collection: str
    blogs: list[BlogReport]
    found: int
    saved: int
    failed: int
    fetched: int
    unvisited: int
    requests: int
    seconds: float
    archive: str | None = None
    """The web archive that was read in place of the live web."""

    def __str__(self) -> str:
        lines = [
            f"Fetched {counted(self.fetched, 'post')} with {counted(self.requests, 'request')} in "
            f"{duration(self.seconds)}; {self.saved:,} of the {self.found:,} found are saved.",
            *self._table(),
        ]
        if assets := [blog for blog in self.blogs if blog.assets is not None]:
            saved = sum(blog.assets or 0 for blog in assets)
            failed = sum(blog.failed_assets or 0 for blog in assets)
            lines.append(f"Of their assets, {saved:,} are saved and {failed:,} failed.")
        if lacking := sum(blog.failed_comments or 0 for blog in self.blogs):
            lines.append(f"The comments of {counted(lacking, 'post')} could not all be fetched.")
        if self.blogs:
            has_failures = self.failed or lacking or any(blog.failed_assets for blog in self.blogs)
            failures = f", and what failed in {FAILURES}" if has_failures else ""
            lines.append(f"The report is in {self.collection}/{REPORT}{failures}.")
        if self.unvisited or any(
            k.detail.startswith(("stopped for", "the run")) for k in self.blogs
        ):
            lines.append("Some blogs are not finished: run the same command again.")
        return "\n".join([*lines, *self._how_to_recover()])

    def _how_to_recover(self) -> list[str]:
        gone = [] if self.archive else [blog for blog in self.blogs if blog.ending]
        if not gone:
            return []
        which = "this blog is" if len(gone) == 1 else "these blogs are"
        lines = [f"If {which} gone or in other hands, try the Wayback Machine:"]
        lines += (harmless(f"  {self._command(blog)}") for blog in gone[:_COMMANDS])
        if len(gone) > _COMMANDS:
            lines.append(f"  and likewise for the others that have an ending in {REPORT}")
        return lines

    def _command(self, blog: BlogReport) -> str:
        """As the user would write it. Spam that was saved as the blog is left in its collection."""
        seed, folder = blog.seed, self.collection + ("-recovered" if blog.ending == SPAM else "")
        if (caller := current_caller()) == "python":
            return f"blogquality.harvest([{seed!r}], {folder!r}, archive='wayback')"
        seed, folder = shlex.quote(seed), shlex.quote(folder)
        start = f"scrapy crawl posts -a seeds={seed}" if caller == "scrapy" else f"{caller} {seed}"
        return f"{start} {option('archive', 'wayback')} {option('out', folder)}"

    def _table(self) -> list[str]:
        shown = self.blogs
        if len(shown) > _LINES:
            shown = sorted(shown, key=lambda k: (not k.failed, _WORST_FIRST.index(k.certainty)))
        lines = [f"{'found':>8}{'saved':>8}{'failed':>8}  {'all?':<12}blog"] if shown else []
        for blog in shown[:_LINES]:
            counts = (blog.found, blog.saved, blog.failed)
            cells = "".join(f"{'' if n is None else f'{n:,}':>8}" for n in counts)
            lines.append(harmless(f"{cells}  {blog.certainty:<12}{blog.url}  ({blog.detail})"))
        if len(shown) > _LINES:
            lines.append(f"{'':26}and {len(shown) - _LINES:,} more")
        return lines
