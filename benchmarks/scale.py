"""Long lists, large collections and old ones: `python scale.py [PART...]`."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.blog.links import Citation, LinkKind
from blogquality.demo.server import Reply
from blogquality.storage.fetch import Fetch, Response
from blogquality.storage.fold import CurrentCommits
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.storage.writer import WarcWriter

from crawl import NO_DELAY, crawl
from generated import Generated, address, replies, serving, serving_blogs
from harness import BIN, cost, crawl_command, run_parts, second_core_gain

BLOGROLL = 10


def interrupted(title: str, web: Generated, command: list[str], out: Path) -> None:
    """Crawl for a minute after the server's first work, and then send SIGTERM."""
    began, idle = time.monotonic(), web.cpu_seconds()
    with_resolver = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    crawling = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=with_resolver)
    while web.cpu_seconds() == idle:
        if crawling.poll() is not None:
            sys.exit("the crawl ended before its first request")
        time.sleep(0.1)
    first, status = time.monotonic() - began, Path(f"/proc/{crawling.pid}/status").read_text()
    so_far = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    time.sleep(60)
    crawling.send_signal(signal.SIGTERM)
    told = time.monotonic()
    _, crawling.returncode, usage = os.wait4(crawling.pid, 0)
    stopping = time.monotonic() - told
    print(
        f"{title}: fetching after {first:.1f} s and {so_far:.0f} MB; a minute later "
        f"{len(CurrentCommits.read(out)):,} visits and {usage.ru_maxrss / 1024:.0f} MB at most; "
        f"stopped in {stopping:.1f} s"
    )


def platform(folder: Path, blogs: int = 60_000) -> None:
    with serving_blogs(1, is_small=True) as web:
        seeds, out = folder / "seeds.txt", folder / "out"
        seeds.write_text("".join(f"http://b{n}.test:{web.port}/\n" for n in range(blogs)))
        command = crawl_command(seeds, out, "-s", "ADDRESS_RESOLVER=generated.OneAddress")
        interrupted(f"{blogs:,} seeds on one address", web, command, out)


def million(folder: Path, blogs: int = 1_000_000) -> None:
    with serving_blogs(blogs, is_small=True) as web:
        command = crawl_command(web.seeds(folder / "seeds.txt", blogs), folder / "out")
        interrupted(f"{blogs:,} seeds", web, command, folder / "out")


def write_outcomes(
    models: list[Outcome], home: Callable[[int], str], blogs: int, out: Path
) -> None:
    """Each has a real row, random fingerprints, and a home page that is only its blogroll."""
    random, writer = Random(1), WarcWriter(out / "warc", "benchmark", {})
    out.mkdir()
    for n in range(blogs):
        model, url = models[n % len(models)], home(n)
        cited = [home(int(blogs * random.random() ** 2)) for _ in range(BLOGROLL)]
        links = "".join(f'<li><a href="{other}">A friend</a>' for other in cited)
        page = Reply(f'<title>Blog {n}</title><ul class="blogroll">{links}</ul>'.encode())
        fetch = Fetch(url, model.at, response=Response.parse(page.to_bytes(), None))
        outcome = replace(
            model,
            id=Outcome(model.seed, model.at).id,
            seed=Seed(url, url, "", n, n),
            url=url,
            features={**model.features, "url": url, "title": f"Blog {n}"},
            fingerprints={
                view: Fingerprint(random.getrandbits(64), random.randbytes(len(mark.minhash)))
                for view, mark in model.fingerprints.items()
            },
            fetches=[fetch.to_json("seed"), *model.fetches],
            citations=[Citation(other, LinkKind.BLOGROLL, True) for other in cited],
        )
        writer.commit(outcome, [fetch])
    writer.close()


def outcomes(folder: Path, sizes: tuple[int, ...] = (20_000, 200_000)) -> None:
    """The fold is that of a crawl which finds all its seeds done, and no tables."""
    with serving_blogs(50) as web:
        crawl(web.seeds(folder / "seeds.txt", 50), folder / "models", 50, *NO_DELAY)
        models = [commit.load() for commit in CurrentCommits.read(folder / "models").values()]
        for blogs in sizes:
            out, program = folder / str(blogs), BIN / "blogquality"
            write_outcomes(models, lambda n: f"http://{address(n)}:{web.port}/", blogs, out)
            again = crawl_command(web.seeds(folder / "seeds.txt", blogs), out)
            steps = {
                "fold": again,
                "resume": again,
                "rank": (program, "rank", out, "--out", folder / "ranks.csv"),
                "Parquet": (program, "export", out, "--out", folder / "blogs.parquet"),
                "CSV": (program, "export", out, "--out", folder / "blogs.csv"),
            }
            for name, command in steps.items():
                spent = cost(*command)
                print(
                    f"{blogs:,} outcomes, {name}: {1000 * spent.cpu / blogs:.2f} ms of CPU each, "
                    f"{spent.seconds:.0f} s, {spent.megabytes:.0f} MB"
                )


def watch_command(out: Path, *extra: str) -> list[object]:
    return [BIN / "blogquality", "watch", out, "--once", "--budget", "99999", *NO_DELAY, *extra]


def age(folder: Path, blogs: int = 250) -> None:
    """Two copies of one collection are checked 1,000 and 10,000 times, and then timed in turn."""
    with serving_blogs(blogs, is_small=True) as web:
        seeds, folders = web.seeds(folder / "seeds.txt", blogs), {}
        for checks in (1_000, 10_000):
            folders[checks] = out = folder / str(checks)
            crawl(seeds, out, blogs, *NO_DELAY)
            for _ in range(checks // blogs):
                cost(*watch_command(out, "--all"))
        rounds = [[cost(*watch_command(out)).cpu for out in folders.values()] for _ in range(7)]
        for checks, out in folders.items():
            if len(list(out.glob("warc/*"))) != 1 + checks // blogs:
                sys.exit("a blog was due")
    young, old = map(median, zip(*rounds, strict=True))
    print(
        f"watch --once with nothing due, CPU: {young:.2f} s after 1,000 checks, {old:.2f} s after "
        f"10,000: {old / young:.2f} times as much"
    )


def watchers(folder: Path, blogs: int = 5_000) -> None:
    """The server has all pages ready, so that it leaves the cores to the workers."""
    with serving(lambda host: replies(host, is_small=True), blogs) as web:
        out = folder / "out"
        crawl(web.seeds(folder / "seeds.txt", blogs), out, blogs, *NO_DELAY, "--workers", "2")
        cost(*watch_command(out))  # lists the captures
        rounds = [
            [
                *(cost(*watch_command(out, "--all", "--workers", n)).seconds for n in "12"),
                second_core_gain(),
            ]
            for _ in range(3)
        ]
    one, two, gain = map(median, zip(*rounds, strict=True))
    print(
        f"{blogs:,} checks: one worker {one:.0f} s, two {two:.0f} s: "
        f"{one / two:.2f} times as fast; the second core gains {gain:.2f}"
    )


if __name__ == "__main__":
    run_parts(platform, million, outcomes, age, watchers)
