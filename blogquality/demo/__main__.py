"""`python -m blogquality.demo [DIR [OPTIONS OF train]]`: fill a collection with generated blogs."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

from blogquality import cli
from blogquality.demo.blogosphere import populate
from blogquality.demo.server import Server
from blogquality.errors import MISTAKE, complain

_SEEDS = "demo-seeds.csv"
_SPIDER_COMMANDS = ("crawl", "harvest", "watch")
"""These start Twisted's reactor, which runs only once in a process, so each needs its own."""
_QUICK = ("-s", "DOWNLOAD_DELAY=0")
_SHOWN = {
    "url": "url",
    "label": "label",
    "language": "language",
    "generator": "generator",
    "lifetime_post_count": "posts",
    "feed_mean_gap_days": "gap in days",
    "coherence_post_pair_cosine": "coherence",
}


def main(folder: Path, *training: str) -> int:
    """Crawl, harvest, watch, train and score in `folder`. `training` are options for `train`."""
    if (folder / _SEEDS).exists():
        shutil.rmtree(folder)  # an earlier demo, whose ports are gone
    elif folder.exists() and any(folder.iterdir()):
        return complain(f"{folder} holds something else than a demo; name another folder", MISTAKE)
    folder.mkdir(parents=True, exist_ok=True)
    collection = folder / "collection"
    with Server() as server:
        seeds, pass_time = populate(server)
        pd.DataFrame(seeds, columns=["url", "label"]).to_csv(folder / _SEEDS, index=False)
        print(f"Serving {len(seeds)} generated sites on 127.0.0.1.")
        _run("crawl", folder / _SEEDS, "--out", collection, *_QUICK)
        print("\nA feed has only the latest posts. A harvest fetches them all.")
        _run("harvest", ",".join(url for url, _ in seeds[:8:2]), "--out", collection, *_QUICK)
        print("\nTime passes: some blogs post again, and some come to grief.")
        pass_time()
        _run("watch", collection, "--once", "--all", *_QUICK)

    blogs = pd.read_csv(collection / "features.csv")
    print(f"\nThe first blogs, in {len(_SHOWN)} of {blogs.shape[1]} columns:")
    print(blogs[list(_SHOWN)].rename(columns=_SHOWN).head(10).round(2).to_string(index=False))
    print("\nThe rejections:")
    for row in pd.read_csv(collection / "rejected.csv").itertuples():
        print(f"{row.seed}  {row.reason}: {row.detail}")
    _run("shortlist", collection, "--top", 3, "--out", folder / "shortlist.html")
    _run("export", collection, "--format", "markdown", "--out", folder / "posts")
    _run("train", collection, *training)
    _run("score", collection, "--out", folder / "scores.csv")
    program = os.path.relpath(Path(sys.executable).with_name("blogquality"))
    print("\nTo look through it all in a browser:\n")
    print(
        shlex.join([program if Path(program).exists() else "blogquality", "serve", str(collection)])
    )
    return 0


def _run(*arguments: object) -> None:
    """Show a command and run it. If it fails, the demo ends with its exit status."""
    words = [str(argument) for argument in arguments]
    print("\n$ blogquality", *words, flush=True)
    if words[0] in _SPIDER_COMMANDS:
        status = subprocess.call([sys.executable, "-m", "blogquality", *words])
    else:
        status = cli.main(words)
    if status:
        sys.exit(status)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else "output/demo"), *sys.argv[2:]))
