"""Recover the corpus's blogs from a real pywb, which .ci/run installs.

Usage: recovery.py takeovers|histories|downloads [DIR [PART-OF-A-NAME...]]. With DIR, the collection
is kept there, and misses are listed.

`takeovers` has the uncut blogs, whose home page and half of whose posts a new owner later takes.
`histories` has the true histories of pages, of which each post's last version should come back.
`downloads` imports what a downloader leaves of `takeovers`: each URL's newest page.
"""

import json
import lzma
import mimetypes
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from html import unescape
from itertools import cycle
from pathlib import Path
from urllib.parse import unquote

from harvest import WHOLE, key
from old_web import MARK, NEW_OWNERS, Proxy, Saved, lifetime, pywb_serving, takeover, write_warc

from blogquality import Post, open_collection, read_archive
from blogquality.demo.server import Reply
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.feeds.reader import looks_like_feed, parse_feed
from blogquality.extract.urls import origin_of, path_of, resolve, site_of
from blogquality.posts.entries import entry_url, is_post_entry

from harness import BIN, SHARED, need_shared, read_csv

_MONTH = timedelta(days=30)


def files_of(home_url: str) -> dict[str, Reply]:
    """A blog's files by their URLs, as a static host serves them."""
    name = home_url.partition("//")[2].rstrip("/").replace("/", "_")
    pages = {}
    with tarfile.open(WHOLE / f"{name}.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            path = "/" + member.name.partition("/")[2]
            kind = mimetypes.guess_type(path)[0] or "text/html"
            reply = Reply(archive.extractfile(member).read(), kind)
            if url := resolve(origin_of(home_url) + path.replace("%", "%25"), ""):
                pages[url.removesuffix("index.html")] = reply
                if url.endswith("/index.xml"):
                    pages.setdefault(url.removesuffix("index.xml"), reply)
    return pages


def taken_over(home_url: str, owner: str, truth: list[dict]) -> Iterator[Saved]:
    pages, now = files_of(home_url), datetime.now(UTC)
    days = {key(post["url"]): post["date"] for post in truth}
    dates = {
        url: days[key(url)] and datetime.fromisoformat(days[key(url)][:10] + "T23:59Z")
        for url in pages
        if key(url) in days
    }
    newest = max(filter(None, dates.values()), default=now)
    end = min(newest + 2 * _MONTH, now - _MONTH)
    yield from lifetime(home_url, pages, dates, end)
    step = min(_MONTH, (now - end) / 62)  # the new owner has more captures than the blog
    yield from takeover(
        owner, home_url, pages, sorted(dates), [end + n * step for n in range(1, 61)]
    )


def recover(folder: Path, seeds: list[str], warcs: list[Path]) -> tuple[list[Post], list[str]]:
    """The posts, and the target of each request. An earlier run's are only read again."""
    out, log = folder / "collection", folder / "requests.txt"
    if not log.exists():
        with pywb_serving(folder, warcs) as port, Proxy(port) as proxy:
            words = ["harvest", ",".join(seeds), "--archive", proxy.url, "--out", out]
            subprocess.run([BIN / "blogquality", *words, "-s", "DOWNLOAD_DELAY=0"], check=True)
        log.write_text("\n".join(proxy.targets))
    with open_collection(out) as collection:
        return list(collection.posts()), log.read_text().splitlines()


def new_owners(names: list[str]) -> dict[str, str]:
    listed = [row["url"] for row in read_csv(WHOLE / "blogs.tsv", "\t")]
    return {
        url: owner
        for url, owner in zip(listed, cycle(NEW_OWNERS), strict=False)
        if any(name in url for name in names)
    }


def downloads(folder: Path, names: list[str]) -> dict[str, list[str]]:
    labelled = list(map(json.loads, (WHOLE / "posts.jsonl").open()))
    wanted, found, foreign = set(), set(), []
    for number, (url, owner) in enumerate(new_owners(names).items()):
        truth = [post for post in labelled if post["blog"] == url]
        pages, out = folder / f"pages-{number}", folder / f"collection-{number}"
        newest = {
            each.url: each.reply.body
            for each in sorted(taken_over(url, owner, truth), key=lambda each: each.at)
            if each.reply.status == 200
        }
        for address, body in newest.items():
            name = unquote(path_of(address)).lstrip("/") + "index.html" * address.endswith("/")
            (pages / name).parent.mkdir(parents=True, exist_ok=True)
            (pages / name).write_bytes(body)
        words = [BIN / "blogquality", "import", pages, "--url", url, "--out", out]
        subprocess.run(words, check=True, capture_output=True)
        with open_collection(out) as collection:
            posts = list(collection.posts())
        kept = {key(address) for address, body in newest.items() if MARK.encode() not in body}
        own = kept & {key(post["url"]) for post in truth}
        got = {key(each) for post in posts for each in (post.url, *post.former_urls)}
        others = [post.url for post in posts if MARK in f"{post.title} {post.text}"]
        print(f"{len(own & got):5} of {len(own):3}, {len(others):3} foreign  {owner:8}", url)
        wanted, found, foreign = wanted | own, found | got, foreign + others
    print(f"posts that came back     {len(wanted & found) / len(wanted):.1%} of {len(wanted)}")
    print(f"with a new owner's text  {len(foreign)}")
    return {"missed": sorted(wanted - found), "foreign": foreign}


def takeovers(folder: Path, names: list[str]) -> dict[str, list[str]]:
    owners = new_owners(names)
    truth = [k for k in map(json.loads, (WHOLE / "posts.jsonl").open()) if k["blog"] in owners]
    captures = (
        capture
        for url, owner in owners.items()
        for capture in taken_over(url, owner, [post for post in truth if post["blog"] == url])
    )
    posts, targets = recover(folder, list(owners), [write_warc(folder / "old.warc", captures)])
    wanted = {key(post["url"]) for post in truth}
    found = {key(url) for post in posts for url in (post.url, *post.former_urls)}
    foreign = [post.url for post in posts if MARK in f"{post.title} {post.text}"]
    statuses = {site_of(k["url"]): k for k in read_csv(folder / "collection/harvest.csv")}
    asked = Counter(site for target in targets for site in statuses if site in target)
    for url, owner in owners.items():
        own, site = {key(post["url"]) for post in truth if post["blog"] == url}, site_of(url)
        ending = statuses.get(site, {}).get("ending")
        print(
            f"{len(own & found):5} of {len(own):3}, {asked[site]:4} requests  {owner:8}",
            url,
            ending,
        )
    print(f"posts that came back     {len(wanted & found) / len(wanted):.1%} of {len(wanted)}")
    print(f"with a new owner's text  {len(foreign)} of {len(posts)}")
    print(f"requests a post          {len(targets) / len(wanted & found):.2f}")
    others = [post.url for post in posts if key(post.url) not in wanted]
    return {"missed": sorted(wanted - found), "foreign": foreign, "not listed": others}


def histories(folder: Path, names: list[str]) -> dict[str, list[str]]:
    """The posts are what a blog's feeds have named, and any other page that came back as one."""
    seeds, warcs, pages, entries, last_forms = [], [], {}, {}, {}
    for path in sorted(SHARED.glob("corpus/history/*.xz")):
        if any(name in path.name for name in names):
            warcs.append(folder / path.stem)
            warcs[-1].write_bytes(lzma.decompress(path.read_bytes()))
            seeds.append(note_last_changes(warcs[-1], pages, entries, last_forms))
    posts, targets = recover(folder, seeds, warcs)
    found = {key(url): post for post in posts for url in (*post.former_urls, post.url)}
    with_page = {k: at for k, at in pages.items() if k in entries or k in found}
    without = {k: at for k, at in entries.items() if k not in pages}
    misses: dict[str, list[str]] = {}
    for kind, wanted in (("page", with_page), ("feed entry", without)):
        missed = sorted(wanted.keys() - found.keys())
        stale = [
            k for k in sorted(wanted.keys() & found.keys()) if found[k].captured_at < wanted[k]
        ]
        share = 1 - (len(missed) + len(stale)) / len(wanted)
        print(f"last version of a {kind:10}  {share:.1%} of {len(wanted)}; {len(missed)} missed")
        misses |= {f"missed {kind}": missed, f"earlier {kind}": stale}
    titles = {(site_of(post.url), post.title) for post in posts if post.title}
    for k in [*misses.pop("missed feed entry"), *misses.pop("earlier feed entry")]:
        is_elsewhere = (k.partition("/")[0], last_forms[k].title) in titles
        cause = cause_of_miss(last_forms[k], found.get(k), is_elsewhere=is_elsewhere)
        misses.setdefault(f"{cause}:", []).append(k)
    for cause, keys in misses.items():
        print(f"{len(keys):6}  {cause.removesuffix(':')}")
    print(f"{len(targets)} requests for {len(seeds)} blogs and {len(posts)} posts")
    return misses


def cause_of_miss(last: Entry, post: Post | None, *, is_elsewhere: bool) -> str:
    """Why an entry's last form is not the post at its URL. All of them count as misses."""
    if post:
        old, new = ("".join(text.split()) for text in (post.text, _shown_text(last.html)))
        if old == new:
            return "entry whose last edit changed no word"
        if len(new) < 0.9 * len(old):
            return "entry that was cut or locked, and whose fuller text stays"
        return "entry whose last edit was passed over"
    if is_elsewhere:
        return "entry whose title came back under another link"
    return "lost entry" if last.date and last.date.year > 1 else "lost entry that has no date"


def _shown_text(html: str) -> str:
    return unescape(re.sub(r"(?s)<!--.*?-->|<[^<>]*>", "", html))


def note_last_changes(
    warc: Path,
    pages: dict[str, datetime],
    entries: dict[str, datetime],
    last_forms: dict[str, Entry],
) -> str:
    """Note when each page and each entry took its last form. Gives the history's home page."""
    captures = sorted(read_archive(warc), key=lambda capture: capture.captured_at)
    home_url = min((capture.url for capture in captures), key=len)
    for capture in captures:
        if not looks_like_feed(capture.body):
            pages[key(capture.url)] = capture.captured_at
            continue
        feed = parse_feed(capture.url, capture.body)
        for entry in feed.entries:
            url = entry_url(entry, feed, home_url)
            if url and key(url) != key(home_url) and is_post_entry(entry, url, home_url):
                if key(url) not in last_forms or last_forms[key(url)].html != entry.html:
                    entries[key(url)] = capture.captured_at
                last_forms[key(url)] = entry
    return home_url


def main() -> None:
    need_shared()
    part, *rest = sys.argv[1:] or sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        if (
            "RECOVERY_IS_ISOLATED" not in os.environ
        ):  # the blogs' hosts answer there, and keep a log
            log = Path(scratch, "hosts.tsv")
            sites = ["--sites", WHOLE] if part == "takeovers" else []
            words = [SHARED / "bin/miniweb", *sites, "--log", log, "--", sys.executable, *sys.argv]
            subprocess.run(words, check=True, env={**os.environ, "RECOVERY_IS_ISOLATED": "1"})
            print(f"requests to the blogs' own hosts  {len(log.read_text().splitlines())}")
            return
        folder = Path(rest[0] if rest else scratch).resolve()
        folder.mkdir(exist_ok=True)
        parts = {"takeovers": takeovers, "histories": histories, "downloads": downloads}
        misses = parts[part](folder, rest[1:] or [""])
    for kind, lines in misses.items() if rest else ():
        for line in lines:
            print(kind, line)


if __name__ == "__main__":
    main()
