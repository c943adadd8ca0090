"""Segments against the top-level blocks that people marked in Kreuzer's two sets of pages."""

import re
import tarfile
import time
from collections import Counter
from posixpath import normpath
from statistics import mean
from urllib.parse import unquote

from blogquality.analysis.changes.rendering import Browser
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import segment, without_unseen

from harness import SHARED, need_shared

MARKS = re.compile(rb"""\sdata-block(?:-type)?=(?:"[^"]*"|'[^']*')""")
MATCH = 0.8
UTF8 = "text/html; charset=utf-8"


def atoms(node) -> list:
    """The texts and images in a node."""
    inside = [node] if node.tag == "-text" else node.traverse(include_text=True)
    return [n for n in inside if n.tag == "img" or (n.tag == "-text" and n.text_content.strip())]


def blocks_of(groups: list[list]) -> list[set[int]]:
    """Each group of nodes as the places of its atoms in their page."""
    if not groups:
        return []
    root = groups[0][0]
    while root.tag not in ("body", "html"):
        root = root.parent
    places = {atom.mem_id: n for n, atom in enumerate(atoms(root))}
    found = ({places[a.mem_id] for node in group for a in atoms(node)} for group in groups)
    return [block for block in found if block]


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall or 1)


def scores(found: list[set[int]], truth: list[set[int]]) -> tuple[float, float]:
    """F1 of blocks that share 80% of their atoms, and BCubed F1. Unmarked atoms do not count."""
    owner = {atom: n for n, block in enumerate(truth) for atom in block}
    truth = {n: {a for a in truth[n] if owner[a] == n} for n in set(owner.values())}
    found = [marked for block in found if (marked := block & owner.keys())]
    matched = sum(len(a & b) >= MATCH * len(a | b) for a in found for b in truth.values())
    shared = Counter((n, owner[atom]) for n, block in enumerate(found) for atom in block)
    precision = sum(k * k / len(found[n]) for (n, _), k in shared.items()) / len(owner)
    recall = sum(k * k / len(truth[n]) for (_, n), k in shared.items()) / len(owner)
    return f1(matched / (len(found) or 1), matched / len(truth)), f1(precision, recall)


def marked_pages(name: str):
    with tarfile.open(SHARED / f"reference/segmentation/kreuzer-{name}.tar.xz") as archive:
        files = {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}

    def assets(url: str) -> tuple[bytes, str] | None:
        body = files.get(normpath(unquote(url.removeprefix("http://set.test/"))))
        return body and (body, "text/css")

    for path in sorted(path for path in files if path.endswith(".blocks.html")):
        url = f"http://set.test/{path}"
        tree = Page(url, files[path]).new_tree()
        for dialog in tree.css(".ui-dialog:has(#article4242)"):  # left by the marking tool
            dialog.decompose()
        html = tree.html.encode(errors="replace")
        body = without_unseen(Page(url, html, UTF8).new_tree())
        if truth := blocks_of([[node] for node in body.css('[data-block="1"]')]):
            yield Page(url, MARKS.sub(b"", html), UTF8), truth, assets


def main(names=("random", "popular")) -> None:
    with Browser() as browser:
        for name in names:
            results, seconds = {"body's children": [], "DOM": [], "rendered": []}, []
            for page, truth, assets in marked_pages(name):
                began = time.process_time()
                body = without_unseen(page.new_tree())
                plain = segment(body)
                seconds.append(time.process_time() - began)
                children = [[node] for node in body.iter(include_text=True)]
                ours = (
                    [s.nodes for s in k] for k in (plain, browser.render(page, assets).segments)
                )
                for listed, groups in zip(results.values(), (children, *ours), strict=True):
                    listed.append(scores(blocks_of(groups), truth))
            print(f"{name}, {len(seconds)} pages at {1000 * mean(seconds):.1f} ms each:")
            for method, listed in results.items():
                print(
                    "  {}: blocks {:.3f}, BCubed {:.3f}".format(
                        method, *map(mean, zip(*listed, strict=True))
                    )
                )


if __name__ == "__main__":
    need_shared()
    main()
