"""What `harvest --text-only` takes for a generated WordPress of 5,000 posts, beside `wget -m`."""

import subprocess
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import blogquality
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Server, Site
from blogquality.demo.writing import Habits, write_posts

from harness import BIN

POSTS = 5_000
DELAY = 2
"""The seconds that a polite client waits for each request. The runs themselves do not wait."""


def publish(site: Site) -> int:
    """Returns the number of comments."""
    engine = ENGINES["wordpress"]
    posts = write_posts("a", "en", datetime.now(UTC), Habits(posts=POSTS, gap_days=1, topics=5))
    site.pages |= Publication(site.url, "A blog", "en", engine, posts).pages()
    # The generator puts all comments in one feed and a topic's posts on one page; no engine does.
    newest = Publication(site.url, "A blog", "en", engine, posts[:10]).pages()
    site.pages |= {k: v for k, v in newest.items() if k.startswith(("/category/", "/comments/"))}
    return sum(len(post.comments) for post in posts)


def run(*command: object) -> tuple[float, float]:
    """Seconds and peak megabytes, by the process's own count: a child starts with our peak."""
    began, peak = time.monotonic(), 0
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with Path(f"/proc/{process.pid}/status").open() as status:
            peak = max([peak, *(int(k.split()[1]) for k in status if k.startswith("VmHWM"))])
        time.sleep(0.05)
    return time.monotonic() - began, peak / 1024


def report(name: str, site: Site, folder: Path, seconds: float, megabytes: float) -> None:
    requests, size = len(site.hits), sum(k.stat().st_size for k in folder.rglob("*") if k.is_file())
    print(
        f"{name}: {requests:,} requests, {requests / POSTS:.3f} a post, "
        f"{DELAY * requests / 60:.0f} minutes if polite; {seconds:.0f} s, "
        f"{megabytes:.0f} MB of memory, {size / 2**20:.0f} MB on disk"
    )
    site.hits.clear()


def main() -> None:
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        site, out, mirror = server.site(), Path(folder, "out"), Path(folder, "mirror")
        comments = publish(site)
        harvest = ("harvest", site.url, "--out", out, "--text-only", "-s", "DOWNLOAD_DELAY=0")
        report("harvest --text-only", site, out, *run(BIN / "blogquality", *harvest))
        posts = list(blogquality.open_collection(out).posts())
        whole = sum(post.completeness == "whole" for post in posts)
        saved = sum(len(post.comments or ()) for post in posts)
        print(f"  {whole:,} of {POSTS:,} posts are whole, with {saved:,} of {comments:,} comments")
        report("wget -m", site, mirror, *run("wget", "-mq", "--no-proxy", "-P", mirror, site.url))


if __name__ == "__main__":
    main()
