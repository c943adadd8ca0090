"""Importing, indexing and querying 25,000 and 100,000 captures of generated blogs."""

import tempfile
import time
from datetime import timedelta
from pathlib import Path
from statistics import median

from blogquality.analysis.search.full_text import FullTextIndex
from blogquality.analysis.search.queries import SearchFilters
from blogquality.analysis.search.results import search
from blogquality.analysis.sql.database import SqlDatabase
from blogquality.storage.fetch import Fetch, Response
from blogquality.storage.index.store import Index

from generated import NOW, replies
from harness import BIN, cost

STORED = (
    "SELECT site, count(*) FROM captures WHERE status = 200 GROUP BY site ORDER BY 2 DESC LIMIT 9"
)
VIRTUAL = "SELECT max(length(title)) FROM captures"


def write_archive(path: Path, captures: int) -> None:
    n = blog = 0
    with path.open("wb") as file:
        while n < captures:
            blog += 1
            host = f"127.10.{blog // 250}.{blog % 250 + 1}"
            for target, reply in list(replies(host, is_small=False).items())[: captures - n]:
                n += 1
                url, at = f"http://{host}{target.decode()}", NOW + timedelta(seconds=n)
                file.write(Fetch(url, at, response=Response.parse(reply, None)).records("<a>"))


def milliseconds(work, times: int = 9) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - began)

    return median(once() for _ in range(times))


def main(folder: Path) -> None:
    each = []
    for captures in (25_000, 100_000):
        out = folder / str(captures)
        write_archive(folder / "in.warc.gz", captures)
        steps = {
            "import": cost(BIN / "blogquality", "import", folder / "in.warc.gz", "--out", out),
            "text": cost(BIN / "blogquality", "search", out, "compost"),
            "vectors and links": cost(BIN / "blogquality", "related", out, "127.10.0.2"),
            "posts": cost(
                BIN / "blogquality", "export", out, "--out", folder / f"{captures}.jsonl"
            ),
        }
        each.append(sum(step.cpu for step in steps.values()) / captures)
        print(
            f"{captures:,}:",
            *(f"{k} {v.cpu:.0f} s, {v.megabytes:.0f} MB;" for k, v in steps.items()),
        )
    print(f"CPU for each capture changes by {each[1] / each[0] - 1:+.0%}")
    with Index(out) as index:
        engine, database = FullTextIndex(index), SqlDatabase(index)

        def ask(sql: str, sample: float = 1) -> None:
            with database.query(sql, sample) as reader:
                reader.read_all()

        for text in ("compost", "the quiet orchard", '"needs a lot of patience"', "数据库"):
            spent = milliseconds(lambda text=text: search(engine, text, SearchFilters(), 10))
            print(f"search {text}: {spent:.0f} ms")
        print(f"a query on stored columns: {milliseconds(lambda: ask(STORED)):.0f} ms")
        part, whole = (milliseconds(lambda p=p: ask(VIRTUAL, p), 1) for p in (0.01, 1))
        print(f"a 1% sample with a virtual column: {part / whole:.1%} of {whole / 1000:.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
