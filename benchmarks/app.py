"""How long each view takes with 20,000 blogs: `python app.py [DIR]`, which keeps the collection."""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

from generated import address, serving_planted
from harness import BIN, crawl_command, read_csv
from planted import PlantedGraph

BLOGS, LABELLED = 20_000, 300
KEY = secrets.token_hex()


def build(folder: Path) -> None:
    world = PlantedGraph(24_000)
    blogs = [n for n, site in enumerate(world.sites) if site.links][:BLOGS]
    labels = {n: role for role in ("good", "ordinary") for n in world.of_role(role)[:LABELLED]}
    with serving_planted(world) as web:
        lines = (f"http://{address(n)}:{web.port}/,{labels.get(n, '')}\n" for n in blogs)
        (folder / "seeds.csv").write_text("url,label\n" + "".join(lines))
        crawl = crawl_command(folder / "seeds.csv", folder / "blogs", "-s", "DOWNLOAD_DELAY=0")
        subprocess.run(crawl, check=True)
    subprocess.run(
        [BIN / "blogquality", "train", folder / "blogs", "--out", folder / "model"],
        check=True,
        stdout=subprocess.DEVNULL,
    )


def get(url: str) -> bytes:
    request = Request(url, headers={"Authorization": f"Bearer {KEY}"})
    try:
        with build_opener(ProxyHandler({})).open(request) as response:
            return response.read()
    except HTTPError as error:
        if error.code != 404:
            raise
        return error.read()


def measure(base: str, blogs: list[str]) -> None:
    """Each view is asked for nine blogs or pages in turn, so that no answer is a repeat."""
    views = (
        *("", "shortlist?page={n}", "shortlist?status=abandoned&kind=personal&page={n}"),
        *("capture?at=202{n}", "capture?url={url}&view=text", "capture?url={url}gone/{n}"),
        *(
            "search?q=the&page={n}",
            "search?q=compost&site={n}.test",
            "blogs?page={n}",
            "blogs?q=blog+{n}&sort=feed_entry_count&verdict=fail",
        ),
        *("rejected", "blog?url={url}", "review?skip={n}", "model", "search?q=compost+{n}"),
        *(
            "search?q=the+quiet+orchard",
            "capture?url={url}",
            "frame?url={url}",
            "diff?url={url}&other={first}",
        ),
    )
    for view in views:
        times = []
        for n, url in enumerate(blogs, 1):
            began = time.perf_counter()
            get(base + view.format(n=n, url=quote(url, safe=""), first=blogs[0]))
            times.append(1000 * (time.perf_counter() - began))
        print(f"/{view}: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


def main(folder: Path) -> None:
    if not (folder / "model").exists():
        folder.mkdir(exist_ok=True)
        build(folder)
    serve = [
        BIN / "blogquality",
        "serve",
        folder / "blogs",
        "--port",
        "0",
        "--model",
        folder / "model",
    ]
    began = time.monotonic()
    environment = os.environ | {"BLOGQUALITY_APP_KEY": KEY}
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            printed = next(word for word in server.stdout.readline().split() if "://" in word)
            base = printed.partition("?")[0]
            while b"data-busy" in get(base):
                time.sleep(2)
            print(f"Indexes and graphs were ready after {time.monotonic() - began:.0f} s")
            measure(base, [row["url"] for row in read_csv(folder / "blogs/features.csv")[::2_300]])
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
