"""How each format of posts grows with the blog: `python exports.py [FOLDER]`.

The blog is a generated WordPress with comments, images and links between its posts, harvested with
`--assets`. A tiny one gives the fixed cost of an export, which the ratio of CPU times leaves out.
500 posts add little to that cost, so each time is the median of several rounds.
A folder, if one is named, keeps the collections for the next run.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median

from PIL import Image

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply, Server
from blogquality.demo.writing import Habits, write_posts
from blogquality.exports.formats import FORMATS, name_of

from generated import NOW
from harness import BIN, Cost

SIZES = TINY, SMALL, LARGE = 10, 500, 5_000
ROUNDS = 7
POSTS_AN_IMAGE = 4
ENGINE = ENGINES["wordpress"]


def picture(random: Random) -> Reply:
    """100 KB of noise, which no compression shrinks."""
    file = io.BytesIO()
    Image.frombytes("L", (400, 250), random.randbytes(100_000)).save(file, "PNG", compress_level=0)
    return Reply(file.getvalue(), "image/png")


def harvest(count: int, out: Path) -> None:
    random = Random(count)
    posts = write_posts("a", "en", NOW, Habits(posts=count, paragraphs=8, gap_days=1, topics=5))
    with Server() as server:
        site = server.site()
        for n, post in enumerate(posts):
            paths = [ENGINE.post_path.format(d=k.date, n=k.number) for k in random.sample(posts, 2)]
            more = " ".join(f'See <a href="{path}">this post</a>.' for path in paths)
            if n % POSTS_AN_IMAGE == 0:
                site.pages[f"/images/{n}.png"] = picture(random)
                more += f' <img src="/images/{n}.png" alt="Picture {n}">'
            posts[n] = replace(post, paragraphs=(*post.paragraphs, more))
        site.pages |= Publication(site.url, "A blog", "en", ENGINE, posts).pages()
        # The generator puts all comments in one feed and a topic's posts on one page.
        newest = Publication(site.url, "A blog", "en", ENGINE, posts[:10]).pages()
        site.pages |= {
            k: v for k, v in newest.items() if k.startswith(("/category/", "/comments/"))
        }
        words = ["harvest", site.url, "--out", out, "--assets", "-s", "DOWNLOAD_DELAY=0"]
        subprocess.run([BIN / "blogquality", *words], check=True)


def tree_kilobytes(pid: int) -> int:
    """The resident memory of a process and its descendants. What they share counts for each."""
    total = 0
    with suppress(OSError):  # it has ended
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        total += sum(int(line.split()[1]) for line in lines if line.startswith("VmRSS"))
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(tree_kilobytes(int(k)) for k in children.read_text().split())
    return total


def export(collection: Path, kind: str) -> Cost:
    """Memory is sampled, since the kernel's peak is of one process and starts with its parent's."""
    with tempfile.TemporaryDirectory() as scratch:
        words = ["export", collection, "--posts", "--format", name_of(kind), "--out", "result"]
        began, peak = time.monotonic(), 0
        process = subprocess.Popen(
            [BIN / "blogquality", *words], cwd=scratch, stdout=subprocess.PIPE, text=True
        )
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, tree_kilobytes(process.pid))
            time.sleep(0.05)
        _, process.returncode, usage = ended
        if process.returncode:
            sys.exit(f"failed: {words}")
        print("   ", process.communicate()[0].partition("\n")[0])
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, peak / 1024)


def first_export(collection: Path, kind: str) -> Cost:
    shutil.rmtree(collection / "index", ignore_errors=True)
    return export(collection, kind)


def typical(run: Callable[[Path, str], Cost], collections: list[Path], kind: str) -> list[Cost]:
    """For each collection, the median times and the highest peak of memory."""
    rounds = [[run(collection, kind) for collection in collections] for _ in range(ROUNDS)]
    by_collection = (zip(*costs, strict=True) for costs in zip(*rounds, strict=True))
    return [Cost(median(wall), median(cpu), max(peak)) for wall, cpu, peak in by_collection]


def report(name: str, tiny: Cost, small: Cost, large: Cost) -> None:
    a_post = [(k.cpu - tiny.cpu) / (size - TINY) for size, k in ((SMALL, small), (LARGE, large))]
    print(
        f"{name}: {small.cpu:.1f} s and {large.cpu:.1f} s of CPU, of which {tiny.cpu:.1f} s are "
        f"fixed; a post costs {a_post[1] / a_post[0]:.2f} times as much in the large blog; "
        f"{small.megabytes:.0f} MB and {large.megabytes:.0f} MB"
    )


def main() -> None:
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        collections = [folder / str(size) for size in SIZES]
        for size, collection in zip(SIZES, collections, strict=True):
            if not (collection / "harvest.csv").exists():
                harvest(size, collection)
        report("site, with indexing", *typical(first_export, collections, "site"))
        for kind in (kind for kind, each in FORMATS.items() if each.holds == "posts"):
            report(kind, *typical(export, collections, kind))


if __name__ == "__main__":
    main()
