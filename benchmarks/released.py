"""Indexing and the demo, against the first release: `python released.py [PART...]`.

It needs the repository's history. The two versions run side by side, a core each.
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from crawl import NO_DELAY
from harness import (
    CORPUS,
    ROOT,
    Cost,
    cost,
    crawl_command,
    in_miniweb,
    need_shared,
    run_parts,
    second_core_gain,
)

RELEASE = "c35d9ba"
ROUNDS = 3


def check_out(folder: Path) -> Path:
    (source := folder / RELEASE).mkdir()
    files = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], check=True, capture_output=True)
    subprocess.run(["tar", "-xC", source], input=files.stdout, check=True)
    for each in (source, ROOT):
        cost(sys.executable, "-m", "compileall", "-q", each / "blogquality")
    return source


def python(source: Path, cores: list[int], *arguments: object) -> Cost:
    pinned = ("taskset", "-c", ",".join(map(str, cores)), "env", f"PYTHONPATH={source}")
    return cost(*pinned, sys.executable, "-P", "-m", *arguments)


def first_search(source: Path, cores: list[int], collection: Path) -> Cost:
    shutil.rmtree(collection / "index", ignore_errors=True)
    return python(source, cores, "blogquality", "search", collection, "the")


def index(folder: Path) -> None:
    """Both versions index the same crawl of the corpus, which the first release made."""
    need_shared()
    if "INSIDE_MINIWEB" not in os.environ:
        inside = {**os.environ, "INSIDE_MINIWEB": "1"}
        subprocess.run(in_miniweb(sys.executable, __file__, "index"), env=inside, check=True)
        return
    old, (one, other, *_) = check_out(folder), sorted(os.sched_getaffinity(0))
    python(old, [one], "blogquality", "crawl", CORPUS, "--out", folder / "theirs", *NO_DELAY)
    shutil.copytree(folder / "theirs", folder / "ours")
    rounds = []
    with ThreadPoolExecutor() as pool:
        for n in range(ROUNDS):
            beside = pool.submit(first_search, old, [other], folder / "theirs")
            ours = first_search(ROOT, [one], folder / "ours")
            cheaper = beside.result().cpu / ours.cpu
            crawl = cost(*crawl_command(CORPUS, fresh := folder / str(n), *NO_DELAY))
            alone, both = (first_search(ROOT, k, fresh) for k in ([one], [one, other]))
            rounds.append(
                (
                    alone.cpu,
                    both.seconds,
                    alone.cpu / crawl.cpu,
                    cheaper,
                    alone.seconds / both.seconds,
                )
            )
    cpu, seconds, share, cheaper, faster = map(median, zip(*rounds, strict=True))
    print(
        f"The first search of the corpus: {cpu:.1f} s of CPU, {share:.2f} of its crawl's; "
        f"{cheaper:.2f} times as cheap as at {RELEASE}; on two cores {seconds:.1f} s, "
        f"{faster:.2f} times as fast as on one, where the second core gains "
        f"{second_core_gain():.2f}"
    )


def demo(folder: Path) -> None:
    sources, rounds = (ROOT, check_out(folder)), []

    def run(source: Path, core: int) -> float:
        return python(source, [core], "blogquality.demo", folder / f"demo-{core}").cpu

    with ThreadPoolExecutor() as pool:
        for _ in range(ROUNDS):
            ours, theirs = pool.map(run, sources, sorted(os.sched_getaffinity(0)))
            rounds.append((ours, theirs, ours / theirs))
    ours, theirs, ratio = map(median, zip(*rounds, strict=True))
    print(f"The demo, CPU: {ours:.1f} s, and {theirs:.1f} s at {RELEASE}: {ratio:.2f}")


if __name__ == "__main__":
    run_parts(index, demo)
