"""The link database's size, and PageRank against networkx, on a public web graph and the corpus."""

import lzma
import tempfile
import time
from pathlib import Path

import networkx
import numpy as np

from blogquality.analysis.graph.adjacency import write_adjacency
from blogquality.analysis.graph.scores import pagerank
from blogquality.storage.index.link_database import LinkDatabase
from blogquality.storage.index.store import Index
from blogquality.tables.edge_lists import read_edge_list

from harness import SHARED, crawl_corpus, need_shared

EDGES = SHARED / "reference/graph/cnr-2000.edges.tsv.xz"


def main(folder: Path) -> None:
    began = time.process_time()
    graph = read_edge_list(EDGES)
    ranks = pagerank(graph)
    ours = time.process_time() - began
    with lzma.open(EDGES) as file:
        other = networkx.read_edgelist(file, create_using=networkx.DiGraph, data=False)
    networkx.pagerank(other)
    theirs = time.process_time() - began - ours
    print(f"Loading and PageRank: {ours:.1f} s, networkx {theirs:.1f} s: {theirs / ours:.1f} times")
    print("Top ten:", *(graph.names[n] for n in np.argsort(-ranks, kind="stable")[:10]))

    numbers = np.array(graph.names, np.int32)
    sources, targets = (numbers[ends] for ends in graph.out.nonzero())
    for name, (one, two) in {"out": (sources, targets), "in": (targets, sources)}.items():
        order = np.lexsort((two, one))
        write_adjacency(folder / name, len(graph), one[order], two[order])
        print(f"{name}-links: {(folder / name).stat().st_size / len(order):.2f} bytes each")

    with Index(crawl_corpus(folder / "corpus")) as index:
        links = LinkDatabase(index)
        urls, count = list(links.urls), len(links.all_links()[0])
        size = {path.name: path.stat().st_size for path in links.path.iterdir()}
    print(
        f"Corpus: {len(urls):,} URLs of {sum(map(len, urls)) / len(urls):.0f} characters take "
        f"{size['urls'] / len(urls):.1f} bytes each; {count:,} links {size['out'] / count:.2f} "
        f"each, and {sum(size.values()) / count:.1f} with URLs, anchors and both directions"
    )


if __name__ == "__main__":
    need_shared()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
