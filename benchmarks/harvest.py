"""Harvest the uncut blogs of the corpus, and compare what is found with their lists of posts.

Usage: harvest.py [DIR]. With DIR, the collection is kept there, and misses are listed.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

from blogquality import open_collection
from blogquality.extract.urls import identity, resolve, site_of

from harness import BIN, SHARED, need_shared, read_csv

WHOLE = SHARED / "corpus/whole"


def key(url: str) -> str:
    return identity(resolve(url, "") or url)


def harvest(out: Path, log: Path) -> None:
    seeds = ",".join(row["url"] for row in read_csv(WHOLE / "blogs.tsv", "\t"))
    miniweb = [SHARED / "bin/miniweb", "--sites", WHOLE, "--log", log, "--"]
    command = [BIN / "blogquality", "harvest", seeds, "--out", out, "-s", "DOWNLOAD_DELAY=0"]
    subprocess.run([*miniweb, *command], check=True)


def report(out: Path, log: Path, *, is_verbose: bool) -> None:
    truth = {key(k["url"]): k for k in map(json.loads, (WHOLE / "posts.jsonl").open())}
    with open_collection(out) as collection:
        posts = list(collection.posts())
    found = {key(post.url): post for post in posts}
    reachable = {k for k, post in truth.items() if post["reachable"]}
    missed, wrong = reachable - found.keys(), found.keys() - truth.keys()
    dated = [k for k in found.keys() & truth.keys() if truth[k]["date"]]
    misdated = [
        k
        for k in dated
        if not (day := found[k].published_on)
        or abs(day - date.fromisoformat(truth[k]["date"][:10])).days > 1
    ]
    requests = len(log.read_text().splitlines())
    print(f"reachable posts found  {1 - len(missed) / len(reachable):.1%} of {len(reachable)}")
    print(f"found that are posts   {(len(found) - len(wrong)) / len(posts):.1%} of {len(posts)}")
    print(f"known dates that agree {1 - len(misdated) / len(dated):.1%} of {len(dated)}")
    print(f"requests a post        {requests / len(posts):.2f}, the first visits included")
    report_lifetimes(out, Counter(site_of(truth[k]["blog"]) for k in reachable))
    for name, keys in (("missed", missed), ("no post", wrong), ("misdated", misdated)):
        for each in sorted(keys) if is_verbose else ():
            print(name, each)


def report_lifetimes(out: Path, counts: Counter[str]) -> None:
    verdicts: Counter[str] = Counter()
    for row in read_csv(out / "features.csv"):
        said, real = row.get("lifetime_post_count"), counts[site_of(row["url"])]
        verdict = (
            "empty" if not said else "right" if abs(int(said) - real) <= real / 10 else "wrong"
        )
        verdicts[verdict] += 1
        print(f"  {real:5} {said or '':>5}  {row.get('lifetime_source', ''):11}{row['url']}")
    print(f"lifetime_post_count within 10%: {dict(verdicts)} of {len(counts)} blogs")


def main() -> None:
    need_shared()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        folder.mkdir(exist_ok=True)
        if not (folder / "collection").exists():
            harvest(folder / "collection", folder / "requests.tsv")
        report(folder / "collection", folder / "requests.tsv", is_verbose=len(sys.argv) > 1)


if __name__ == "__main__":
    main()
