"""On the corpus: a default crawl's manners, twenty kills, and a replay."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from random import Random

from blogquality.storage.commits import read_commits

from harness import BIN, CORPUS, crawl_command, in_miniweb, need_shared, read_csv

KILLS = 20


def timeless(folder: Path) -> list:
    rows = read_csv(folder / "features.csv") + read_csv(folder / "rejected.csv")
    return [
        {k: v for k, v in r.items() if k != "captured_at" and "_age_days" not in k} for r in rows
    ]


def run(command: list[str], log: Path) -> list[list[str]]:
    subprocess.run(in_miniweb(*command, log=log), check=True, stdout=subprocess.DEVNULL)
    return [line.split("\t") for line in log.read_text().splitlines()]


def polite(folder: Path) -> None:
    began = time.monotonic()
    requests = run(crawl_command(CORPUS, folder / "unbroken"), folder / "log")
    seconds, by_host = time.monotonic() - began, defaultdict(list)
    for at, host, target, *_ in requests:
        by_host[host].append((float(at), target))
    gap = min(b[0] - a[0] for hits in by_host.values() for a, b in pairwise(hits))
    refused = [
        r["seed"].split("/")[2]
        for r in read_csv(folder / "unbroken/rejected.csv")
        if r["reason"] == "robots"
    ]
    forbidden = sum(target != "/robots.txt" for host in refused for _, target in by_host[host])
    print(
        f"Default crawl: {seconds:.0f} s, {len(requests)} requests, at most "
        f"{max(map(len, by_host.values()))} a host, at least {gap:.3f} s apart, "
        f"{forbidden} to the {len(refused)} hosts that forbid crawling"
    )


def killed(folder: Path) -> None:
    """A kill comes at any moment of the start-up, or once the WARC has grown by a random amount."""
    random, out = Random(1), folder / "killed"
    command = crawl_command(CORPUS, out, "-s", "DOWNLOAD_DELAY=0", "-s", "CONCURRENT_REQUESTS=16")
    step = size(folder / "unbroken") // KILLS
    progress = []
    for _ in range(KILLS):
        process = subprocess.Popen(in_miniweb(*command), start_new_session=True)
        is_early = random.random() < 0.25
        goal = 0 if is_early else size(out) + random.randint(1, step)
        while size(out) < goal and process.poll() is None:
            time.sleep(0.001)
        time.sleep(random.uniform(0, 2.5 if is_early else 0.1))
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        progress.append(sum(1 for path in out.glob("warc/*") for _ in read_commits(path)))
    run(command, folder / "log")
    is_same = timeless(out) == timeless(folder / "unbroken")
    is_valid = subprocess.call([BIN / "warcio", "check", *out.glob("warc/*")]) == 0
    print(f"Killed at {progress} commits: same rows {is_same}, warcio check passes {is_valid}")

    replay = [BIN / "blogquality", "crawl", "--replay", out, "--out", folder / "replayed"]
    requests = run(replay, folder / "log")
    tables = ("features.csv", "rejected.csv")
    is_identical = all(
        (out / t).read_bytes() == (folder / "replayed" / t).read_bytes() for t in tables
    )
    print(f"Replay: identical tables {is_identical}, {len(requests)} requests")
    sys.exit(not (is_same and is_valid and is_identical and not requests))


def size(out: Path) -> int:
    return sum(entry.stat().st_size for entry in out.glob("warc/*") if entry.exists())


if __name__ == "__main__":
    need_shared()
    with tempfile.TemporaryDirectory() as scratch:
        polite(Path(scratch))
        killed(Path(scratch))
