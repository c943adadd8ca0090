"""The crawl's speed and memory, as ratios within one run: `python crawl.py [PART...]`."""

import csv
import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median

from blogquality.storage.commits import read_commits

from generated import serving_blogs
from harness import BIN, CORPUS, Cost, cost, crawl_command, in_miniweb, run_parts

NO_DELAY = ("-s", "DOWNLOAD_DELAY=0")
BASELINES = Path(__file__).with_name("baselines.py")


def crawl(seeds: Path, out: Path, blogs: int, *extra: str) -> Cost:
    spent = cost(*crawl_command(seeds, out, *extra))
    with (out / "features.csv").open(encoding="utf-8") as file:
        whole = sum(row["feed_status"] == "ok" for row in csv.DictReader(file))
    if whole != blogs:
        sys.exit(f"only {whole} of {blogs} blogs were measured")
    return spent


def against_baselines(title: str, seeds: Path, folder: Path) -> None:
    """The median of five rounds. The plain spider runs beside the others, as CPU time drifts."""
    cost(*crawl_command(seeds, folder / "first", *NO_DELAY))
    commits = (c for path in (folder / "first").glob("warc/*") for c in read_commits(path))
    fetches = (f for commit in commits for f in commit.load().fetches if "status" in f)
    (folder / "urls").write_text("".join(f"{f['role']}\t{f['url']}\n" for f in fetches))
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]  # Scrapy keeps idle sockets open

    def baseline(name: str) -> float:
        return cost(sys.executable, BASELINES, name, folder / "urls", files=most).cpu

    rounds = []
    with ThreadPoolExecutor() as pool:
        for n in range(5):
            beside = pool.submit(baseline, "plain")
            ours = cost(*crawl_command(seeds, folder / str(n), *NO_DELAY)).cpu
            floor, plain = baseline("floor"), beside.result()
            rounds.append((ours, floor, plain, ours / plain))
    ratios = [ratio for *_, ratio in rounds]
    ours, floor, plain, ratio = map(median, zip(*rounds, strict=True))
    print(
        f"{title}, CPU: ours {ours:.1f} s, floor {floor:.1f} s, plain {plain:.1f} s; "
        f"ours/plain {ratio:.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    )


def corpus(folder: Path) -> None:
    if not CORPUS.exists():
        print("Corpus: skipped, as it is not there")
    elif "INSIDE_MINIWEB" in os.environ:
        against_baselines("Corpus", CORPUS, folder)
    else:
        inside = {**os.environ, "INSIDE_MINIWEB": "1"}
        subprocess.run(in_miniweb(sys.executable, __file__, "corpus"), env=inside, check=True)


def generated(folder: Path, blogs: int = 300) -> None:
    with serving_blogs(blogs) as web:
        against_baselines(
            f"{blogs} generated blogs", web.seeds(folder / "seeds.txt", blogs), folder
        )


def workers(folder: Path, blogs: int = 3_000) -> None:
    with serving_blogs(blogs) as web:
        seeds = web.seeds(folder / "seeds.txt", blogs)
        one = crawl(seeds, folder / "one", blogs, *NO_DELAY)
        before = web.cpu_seconds()
        two = crawl(seeds, folder / "two", blogs, *NO_DELAY, "--workers", "2")
        server = web.cpu_seconds() - before
        print(
            f"{blogs} blogs: one worker {one.seconds:.0f} s and {one.megabytes:.0f} MB, two "
            f"{two.seconds:.0f} s: {one.seconds / two.seconds:.2f} times as fast, with the server "
            f"taking {server / (server + two.cpu):.0%} of the CPU"
        )


def politeness(folder: Path, blogs: int = 3_000) -> None:
    """Side by side, a core each, since a shared machine's speed drifts between two long runs."""
    with serving_blogs(blogs) as near, serving_blogs(blogs) as far, ThreadPoolExecutor() as pool:
        far.latency.value = 0.1
        seeds = near.seeds(folder / "near.txt", blogs)
        unbound = pool.submit(crawl, seeds, folder / "near", blogs, *NO_DELAY)
        polite = crawl(far.seeds(folder / "far.txt", blogs), folder / "far", blogs)
        print(
            f"Default politeness at 100 ms of latency: {polite.seconds:.0f} s and "
            f"{polite.megabytes:.0f} MB, {unbound.result().seconds / polite.seconds:.0%} of the "
            "no-delay rate"
        )


def growth(folder: Path, few: int = 2_000, many: int = 20_000) -> None:
    """On small blogs, where whatever grows with the collection weighs most.

    The short crawl is repeated beside the long one, so that both meet the same machine.
    """
    with serving_blogs(many, is_small=True) as web, ThreadPoolExecutor() as pool:
        seeds = {blogs: web.seeds(folder / f"{blogs}.txt", blogs) for blogs in (few, many)}
        running = pool.submit(crawl, seeds[many], folder / "long", many, *NO_DELAY)
        short: list[Cost] = []
        while not (short and running.done()):
            short.append(crawl(seeds[few], folder / str(len(short)), few, *NO_DELAY))
    each, long = [spent.seconds / few for spent in short], running.result()
    print(
        f"{few} small blogs, {len(short)} times: {1000 * mean(each):.1f} ms each "
        f"({1000 * min(each):.1f} to {1000 * max(each):.1f}), {short[0].megabytes:.0f} MB\n"
        f"{many} small blogs: {1000 * long.seconds / many:.1f} ms each, {long.megabytes:.0f} MB\n"
        f"Time per blog changes by {long.seconds / many / mean(each) - 1:+.0%}"
    )


def start(_: Path) -> None:
    seconds = median(cost(BIN / "blogquality", "--help").seconds for _ in range(9))
    print(f"blogquality --help: {seconds:.2f} s")


if __name__ == "__main__":
    run_parts(start, corpus, generated, workers, politeness, growth)
