"""What `tend` costs on a long list that has not changed, and a kill: `python tending.py [BLOGS]`.

A first crawl of so many blogs would take hours of CPU. So a few are crawled, and their visits are
copied for every other host, with its own URLs and fingerprints. The server gives each host the
pages of its model, without validators. The copies' sampled pages, which no check reads, are stubs.
"""

import gzip
import json
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.demo.server import Reply
from blogquality.storage.commits import OWN_FILES, read_commits
from blogquality.storage.fetch import Fetch, Response
from blogquality.storage.fold import CurrentCommits
from blogquality.storage.folder import MANIFEST, Collection
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.storage.writer import WarcWriter

from crawl import NO_DELAY, crawl
from generated import MISSING, address, replies, serving
from harness import BIN, cost

MODELS = 20
STUB = Reply(b"<p>A sampled page").to_bytes()


@cache
def model_pages(n: int, port: int) -> dict[bytes, Response]:
    pages = replies(f"{address(n)}:{port}", is_small=False)
    return {path: Response.parse(reply, None) for path, reply in pages.items()}


def page(n: int, port: int, target: bytes) -> bytes:
    if not (model := model_pages(n % MODELS, port).get(target)):
        return MISSING
    old, new = (f"{address(k)}:{port}".encode() for k in (n % MODELS, n))
    body = gzip.compress(gzip.decompress(model.body).replace(old, new), 1, mtime=0)
    return Reply(body, model.header("Content-Type"), 200, {"Content-Encoding": "gzip"}).to_bytes()


def copy_visits(models: list[Outcome], port: int, blogs: int, out: Path) -> None:
    random, writer = Random(1), WarcWriter(out / "warc", "benchmark", {})
    for n in range(blogs):
        model, origin = models[n % MODELS], f"http://{address(n)}:{port}"
        text = json.dumps([model.features, model.fetches]).replace(model.url[:-1], origin)
        features, entries = json.loads(text)
        fetches = []
        for entry in entries:
            is_read = entry["role"] in ("robots", "seed", "feed")
            reply = page(n, port, entry["url"].removeprefix(origin).encode()) if is_read else STUB
            fetches.append(Fetch(entry["url"], model.at, response=Response.parse(reply, None)))
            entry["record_id"] = fetches[-1].record_id
        outcome = replace(
            model,
            id=Outcome(model.seed, model.at).id,
            seed=Seed(origin + "/", origin + "/", "", n, n + 1),
            url=origin + "/",
            features=features,
            fetches=entries,
            fingerprints={
                view: Fingerprint(random.getrandbits(64), random.randbytes(len(mark.minhash)))
                for view, mark in model.fingerprints.items()
            },
        )
        writer.commit(outcome, fetches)
    writer.close()


def checks_in(out: Path) -> Counter[str]:
    commits = (k for file in (out / "warc").glob(OWN_FILES) for k in read_commits(file))
    return Counter(commit.seed.text for commit in commits if commit.is_check)


def main(folder: Path, blogs: int) -> None:
    numbers = {address(n): n for n in range(blogs)}
    asked = multiprocessing.get_context("fork").Array("i", blogs, lock=False)

    class Pages:
        def __init__(self, host: str) -> None:
            name, _, port = host.partition(":")
            self._n, self._port = numbers[name], int(port)

        def get(self, target: bytes, missing: bytes) -> bytes:
            asked[self._n] += 1
            return page(self._n, self._port, target)

    with serving(Pages) as web:
        out, first = folder / "out", folder / "models"
        crawl(web.seeds(folder / "models.txt", MODELS), first, MODELS, *NO_DELAY)
        models = sorted(CurrentCommits.read(first).values(), key=lambda k: k.seed.position)
        out.mkdir()
        shutil.copy(first / MANIFEST, out)
        copy_visits([commit.load() for commit in models], web.port, blogs, out)
        listed = web.seeds(folder / "list.txt", blogs)
        with Collection(out) as collection:
            collection.set_seed_list(dict.fromkeys(listed.read_text().split(), ""))
        before, asked[:] = listed.read_bytes(), [0] * blogs
        command = [BIN / "blogquality", "tend", listed, "--out", out, "--write", "--allow-local"]

        with subprocess.Popen([*command, *NO_DELAY], stdout=subprocess.DEVNULL) as killed:
            while sum(asked) < 3 * (blogs // 20 + 512):
                if killed.poll() is not None:
                    sys.exit("tend has ended before it could be killed")
                time.sleep(0.2)
            status = Path(f"/proc/{killed.pid}/status").read_text()
            killed.kill()
        time.sleep(1)  # for the server to count what was under way
        kept, earlier, asked[:] = checks_in(out), list(asked), [0] * blogs
        spent = cost(*command, *NO_DELAY)

    checks, seeds = checks_in(out), before.decode().split()
    again = sum(bool(asked[n]) for n, seed in enumerate(seeds) if seed in kept)
    print(
        f"{blogs:,} blogs. Killed after {len(kept):,} checks and "
        f"{int(status.partition('VmHWM:')[2].split()[0]) / 1024:.0f} MB, with "
        f"{sum(map(bool, earlier)) - len(kept)} open; the next run asked {again} of them again.\n"
        f"That run: at most {max(asked)} requests a blog, {spent.megabytes:.0f} MB, "
        f"{spent.seconds:.0f} s, {1000 * spent.cpu / blogs:.1f} ms of CPU a blog."
    )
    if checks != Counter(seeds) or listed.read_bytes() != before:
        sys.exit("not every blog was checked exactly once, or the list has changed")
    if again or max(*asked, *earlier) > 3 or spent.megabytes > 1024:
        sys.exit("a target is missed")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 30_000)
