"""A harvest's report, as two tables in the collection."""

import json
import tempfile
from collections.abc import Iterable
from dataclasses import asdict, fields
from pathlib import Path

from blogquality.crawling.harvest.plan import HarvestPlan
from blogquality.crawling.harvest.report import BlogReport, failures_of
from blogquality.storage.commits import Commit
from blogquality.storage.sightings import status_of_failure
from blogquality.storage.tables import replace_table

REPORT, FAILURES = "harvest.csv", "harvest-failures.csv"


class ReportFiles:
    """Gathers the report blog by blog, and replaces that of the last harvest."""

    def __init__(self, folder: Path) -> None:
        self.blogs: list[BlogReport] = []
        self._folder = folder
        self._failures = tempfile.SpooledTemporaryFile(2**20, "w+")  # noqa: SIM115

    def add(self, plan: HarvestPlan) -> None:
        self.blogs.append(BlogReport.of(plan))
        self._failures.writelines(json.dumps(row) + "\n" for row in failures_of(plan))

    def reject(self, commit: Commit, why: str, *, is_live: bool) -> None:
        status = status_of_failure(commit.rejection) if is_live and commit.rejection else None
        url, seed = commit.url or commit.seed.text, commit.seed.text
        self.blogs.append(BlogReport(url, seed, detail=why, ending=status))

    def write(self, seeds: Iterable[str]) -> None:
        """`seeds` are the texts of the collection's list, in its order."""
        ranks = {text: n for n, text in enumerate(seeds)}
        self.blogs.sort(key=lambda blog: ranks.get(blog.seed, len(ranks)))
        with self._failures as failures:
            if self.blogs:
                names = [field.name for field in fields(BlogReport)]
                replace_table(self._folder / REPORT, names, map(asdict, self.blogs))
                failures.seek(0)
                columns = ("blog", "url", "kind", "detail")
                replace_table(self._folder / FAILURES, columns, map(json.loads, failures))
