"""Saved posts of the hosted platforms: how much of each is read right.

The labels are model-labelled. `--faults` also lists each value that differs from its label.
"""

import json
import lzma
import re
import sys
from collections import Counter
from collections.abc import Iterator

from blogquality import extract_post
from blogquality.extract.html.page import Page
from blogquality.platforms.recognition import Platforms

from harness import SHARED, need_shared

CORPUS = SHARED / "corpus/platforms"
NAMES = {"microblog": "micro.blog", "writeas": "write.as", "wordpress-com": "wordpress"}
LEAST_F1 = 0.95


def words(text: str | None) -> list[str]:
    return re.findall(r"\w+", (text or "").casefold())


def f1(text: str, truth: str) -> float:
    found, wanted = Counter(words(text)), Counter(words(truth))
    return 2 * (found & wanted).total() / (found.total() + wanted.total() or 1)


def checks(label: dict, truth: dict) -> Iterator[tuple[str, bool, object]]:
    """For one post: what is checked, whether it is right, and what was read."""
    body = lzma.decompress((CORPUS / label["file"]).read_bytes())
    name, post = (
        Platforms().recognise(Page(label["url"], body)).name,
        extract_post(body, label["url"]),
    )
    yield "platform", name == NAMES.get(label["platform"], label["platform"]), name
    kind = "author" if label["author"] else "no author where the page has none"
    yield kind, words(post.author) == words(label["author"]), post.author
    yield "title", words(post.title) == words(label["title"]), post.title
    if label["date"]:
        yield "day", str(post.published_on) == label["date"], post.published_on
    score = f1(post.text, truth["text"])
    yield f"text, with an F1 of its words of {LEAST_F1} or more", score >= LEAST_F1, f"{score:.2f}"
    wanted = "teaser" if label["teaser"] else "whole"
    yield f"{wanted}, marked as that", post.completeness == wanted, post.completeness
    read = [comment.text for comment in post.comments or ()]
    for comment in truth.get("comments") or ():
        text = comment["text"] if isinstance(comment, dict) else comment
        yield "comments", any(f1(each, text) >= 0.8 or each == text for each in read), text[:40]


def main() -> None:
    need_shared()
    truths = json.loads(lzma.decompress((CORPUS / "texts.json.xz").read_bytes()))
    labels = map(json.loads, (CORPUS / "manifest.jsonl").read_text("utf-8").splitlines())
    right, total = Counter[str](), Counter[str]()
    for label in (each for each in labels if each["kind"] == "post"):
        for kind, is_right, read in checks(label, truths[label["file"]]):
            right[kind] += is_right
            total[kind] += 1
            if not is_right and "--faults" in sys.argv:
                print(f"{label['file']}: {kind}: {read}")
    for kind, count in total.items():
        print(f"{kind}: {right[kind]} of {count} ({right[kind] / count:.0%})")


if __name__ == "__main__":
    main()
