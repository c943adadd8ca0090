"""A post from its page alone: text, title, date, author and CPU time, beside trafilatura's.

`--train` measures on the parts that the extractor may be tuned on, instead of the held-out ones.
It needs `pip install trafilatura`.
"""

import gc
import json
import lzma
import re
import sys
import tarfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from statistics import mean
from urllib.parse import unquote

from blogquality import extract_post

from harness import SHARED, need_shared

ARTICLES = SHARED / "reference/articles"
Labelled = tuple[dict, bytes]


def read_lines(path: Path) -> list[dict]:
    content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def read_tar(path: Path) -> dict[str, bytes]:
    with tarfile.open(path) as tar:
        return {m.name.removeprefix("./"): tar.extractfile(m).read() for m in tar if m.isfile()}


def file_at(url: str, files: dict[str, bytes]) -> bytes | None:
    path = unquote(url.partition("://")[2].partition("#")[0])
    bare = path.partition("?")[0]
    names = (path, bare, f"{bare.rstrip('/')}/index.html", f"{bare}.html")
    return next((files[name] for name in names if name in files), None)


def articles(name: str) -> Iterator[Labelled]:
    files = {Path(k).name: body for k, body in read_tar(ARTICLES / f"{name}.tar.xz").items()}
    for label in read_lines(ARTICLES / f"{name}.jsonl.xz"):
        yield label, files[label["file"]]


def corpus_pages() -> Iterator[Labelled]:
    files = read_tar(SHARED / "corpus/pages/pages.tar.xz")
    snippets = {each["url"]: each for each in read_lines(SHARED / "corpus/pages/pages.jsonl")}
    for label in read_lines(ARTICLES / "trafilatura-labels.jsonl.xz"):
        if body := file_at(label["url"], files):
            yield snippets[label["url"]] | label, body


def whole_blogs() -> Iterator[Labelled]:
    labels = read_lines(SHARED / "corpus/whole/posts.jsonl")
    for path in sorted((SHARED / "corpus/whole").glob("*.tar.xz")):
        files = read_tar(path)
        yield from ((label, body) for label in labels if (body := file_at(label["url"], files)))


def ours(body: bytes, url: str) -> dict:
    post = extract_post(body, url)
    day = post.published_on and post.published_on.isoformat()
    return {"text": post.text, "title": post.title, "date": day, "author": post.authors}


def theirs(body: bytes, url: str) -> dict:
    import trafilatura

    found = trafilatura.bare_extraction(body, url=url, with_metadata=True, include_comments=False)
    return {name: getattr(found, name, None) for name in ("text", "title", "date", "author")}


def terms(text: str | list[str] | None) -> list[str]:
    return re.findall(r"\w+", (" ".join(text) if isinstance(text, list) else text or "").lower())


def word_f1(found: str | None, wanted: str) -> float:
    one, other = Counter(terms(found)), Counter(terms(wanted))
    return 2 * (one & other).total() / max(1, one.total() + other.total())


def scores(found: dict, label: dict, slack_days: int = 0) -> dict[str, float]:
    """Word F1 for the text. Titles and authors agree if they have the same words in order."""
    result = {"text": word_f1(found["text"], label["text"])} if label.get("text") else {}
    for name in ("title", "author"):
        if label.get(name):
            one, other = (terms(each[name]) for each in (found, label))
            if name == "author":  # a list of names has no "and"
                one, other = ([k for k in each if k not in ("and", "und")] for each in (one, other))
            result[name] = one == other
    if re.match(r"\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d", label.get("date") or ""):
        wanted = date.fromisoformat(label["date"][:10])
        gap = found["date"] and date.fromisoformat(found["date"]) - wanted
        result["date"] = gap is not None and abs(gap.days) <= slack_days
    return result


def snippet_tally(found: dict, label: dict) -> Counter:
    """The labels of corpus/pages give snippets that the text has and lacks, and no whole text."""
    text = " ".join((found["text"] or "").split())
    has, lacks = (
        [" ".join(snippet.split()) in text for snippet in label.get(name) or ()]
        for name in ("main_text_has", "main_text_lacks")
    )
    return Counter(found=sum(has), missed=has.count(False), extra=sum(lacks))


def report(name: str, pages: list[Labelled], extractors: dict[str, Callable], slack: int) -> None:
    print(f"{name}, {len(pages)} pages")
    for label, body in pages[:5]:  # loads the tools' models
        for extract in extractors.values():
            extract(body, label["url"])
    gc.freeze()  # or else each tool would pay for collections among the other's models
    seconds, extracted = Counter(), defaultdict(list)
    for label, body in pages:  # by turns, so that the machine's load is the same for each tool
        for tool, extract in extractors.items():
            start = time.process_time()
            extracted[tool].append((extract(body, label["url"]), label))
            seconds[tool] += time.process_time() - start
    for tool, results in extracted.items():
        cost = 1000 * seconds[tool] / len(pages)
        values, tally = defaultdict(list), Counter()
        for found, label in results:
            tally += snippet_tally(found, label)
            for field, value in scores(found, label, slack).items():
                values[field].append(value)
        cells = [
            f"{field} {mean(each):.3f} of {len(each)}" for field, each in sorted(values.items())
        ]
        if tally and "text" not in values:
            found, missed, extra = (tally[name] for name in ("found", "missed", "extra"))
            score = 2 * found / (2 * found + missed + extra)
            cells.append(f"snippets {score:.3f} ({missed} missed, {extra} extra)")
        print(f"  {tool:12} {', '.join(cells)}; {cost:.1f} ms of CPU a page")


def main() -> None:
    need_shared()
    both = {"blogquality": ours, "trafilatura": theirs}
    part = "train" if "--train" in sys.argv else "test"
    for name in (f"wcxb-blogs-{part}", f"scrapinghub-{part}"):
        report(name, list(articles(name)), both, 0)
    if part == "test":
        report("corpus/pages", list(corpus_pages()), both, 0)
        report("corpus/whole, a day's slack", list(whole_blogs()), {"blogquality": ours}, 1)


if __name__ == "__main__":
    main()
