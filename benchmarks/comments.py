"""The comments on saved pages: how many are read, and the time for very long and deep threads.

The counts for corpus/pages are model-labelled, from the number that each page states, the ids in
its markup, and a reading of the pages where these disagree. They include pingbacks, and leave out
comments that are not in the HTML. The reader was developed on the pages with even line numbers.
"""

import json
import lzma
import time

from posts import file_at, read_lines, read_tar

from blogquality import extract_post
from blogquality.extract.article.elements import key_of
from blogquality.extract.html.page import Page
from blogquality.posts.thread.reading import CommentThread

from harness import SHARED, need_shared

_LABELS = """
    4:1 12:36 14:35 16:1 24:1 28:4 52:2 54:1 74:1 86:1 90:2 106:1 116:25 126:3 136:2 140:3 166:24
    172:4 178:25 226:10 252:33 282:1 296:1 342:14
    7:5 9:54 19:1 27:5 31:1 39:1 55:3 59:12 61:2 67:1 69:1 77:4 93:6 101:74 111:18 123:1 133:2
    141:2 149:29 173:10 281:11 285:52 295:1 317:10 341:1
"""
COUNTS = dict(map(int, label.split(":")) for label in _LABELS.split())
"""By line of pages.jsonl, from 0. The other pages show no comments."""


def platforms() -> None:
    folder = SHARED / "corpus/platforms"
    texts = json.loads(lzma.decompress((folder / "texts.json.xz").read_bytes()))
    wanted = read = extra = 0
    for label in read_lines(folder / "manifest.jsonl"):
        if label["kind"] != "post":
            continue
        post = extract_post(lzma.decompress((folder / label["file"]).read_bytes()), label["url"])
        found = [key_of(each.text) for each in post.comments or [] if each.kind == "comment"]
        for text in map(key_of, texts[label["file"]]["comments"]):
            wanted += 1
            # A labelled text may end in a button or a note, such as "Like" or "Edited" and a date.
            read += any(
                text.startswith(each) and len(text) - len(each) <= 25 * bool(each) for each in found
            )
        extra += max(0, len(found) - label["comments"])
    print(f"corpus/platforms: {read} of {wanted} comments read, and {extra} too many")


def pages() -> None:
    files = read_tar(SHARED / "corpus/pages/pages.tar.xz")
    found = {}
    for line, label in enumerate(read_lines(SHARED / "corpus/pages/pages.jsonl")):
        page = Page(label["url"], file_at(label["url"], files))
        found[line] = len(CommentThread(page).comments or [])
    for name, remainder in (("even", 0), ("odd", 1)):
        half = [line for line in found if line % 2 == remainder]
        wrong = [line for line in half if found[line] != COUNTS.get(line, 0)]
        having, false = sum(line in COUNTS for line in half), set(wrong) - set(COUNTS)
        print(
            f"corpus/pages, {name} lines: {having - len(wrong) + len(false)} of {having} pages "
            f"with comments have exactly theirs; {len(false)} of {len(half) - having} others err",
            *wrong,
        )


def long_threads() -> None:
    item = "<li class=comment id=comment-{}><cite>Ann</cite><small>2 May 2024</small><p>Yes.</p>"
    for shape, between, sizes in (("flat", "", (2_000, 20_000)), ("nested", "<ol>", (90, 900))):
        for size in sizes:
            markup = "<!doctype html><ol>" + between.join(map(item.format, range(1, size + 1)))
            page, start = Page("https://moss.test/ferns/", markup.encode()), time.process_time()
            count = len(CommentThread(page).comments)
            each = (time.process_time() - start) / size
            print(f"{count} {shape} comments: {each * 1e3:.2f} ms each")


if __name__ == "__main__":
    need_shared()
    platforms()
    pages()
    long_threads()
