"""The peak memory of a harvest of one generated blog, at 500 posts and at 5,000."""

import subprocess
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Server
from blogquality.demo.writing import Habits, write_posts

from harness import BIN


def serve(server: Server, engine: str, count: int) -> str:
    site = server.site()
    posts = write_posts("a", "en", datetime.now(UTC), Habits(posts=count, gap_days=1, topics=5))
    pages = Publication(site.url, "A blog", "en", ENGINES[engine], posts).pages()
    # The generator lists all of a topic's posts on one page, as no engine does.
    site.pages = {k: v for k, v in pages.items() if "/categor" not in k}
    return site.url


def peak_megabytes(url: str) -> float:
    """By the harvest's own count, since a forked child starts with its parent's peak."""
    with tempfile.TemporaryDirectory() as out:
        words = [BIN / "blogquality", "harvest", url, "--out", out, "-s", "DOWNLOAD_DELAY=0"]
        process, peak = subprocess.Popen(words, stdout=subprocess.PIPE, text=True), 0
        while process.poll() is None:
            with Path(f"/proc/{process.pid}/status").open() as status:
                peak = max([peak, *(int(k.split()[1]) for k in status if k.startswith("VmHWM"))])
            time.sleep(0.05)
        print(" ", process.stdout.readline().strip())
        return peak / 1024


def main() -> None:
    for engine in ("wordpress", "hexo"):
        with Server() as server:
            small, large = (peak_megabytes(serve(server, engine, n)) for n in (500, 5_000))
        print(f"{engine}: {small:.0f} MB and {large:.0f} MB, {large / small:.2f} times")


if __name__ == "__main__":
    main()
