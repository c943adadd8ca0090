"""The first search of the corpus, which builds its index: `python indexing.py`."""

import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

from harness import BIN, Cost, cost, crawl_corpus, need_shared, second_core_gain

ROUNDS = 3


def first_search(collection: Path, *cores: int) -> Cost:
    shutil.rmtree(collection / "index", ignore_errors=True)
    pinned = ("taskset", "-c", ",".join(map(str, cores)))
    return cost(*pinned, BIN / "blogquality", "search", collection, "the")


def main() -> None:
    need_shared()
    one, other, *_ = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch:
        collection = crawl_corpus(Path(scratch))
        alone = [first_search(collection, one) for _ in range(ROUNDS)]
        seconds = median(first_search(collection, one, other).seconds for _ in range(ROUNDS))
    faster = median(k.seconds for k in alone) / seconds
    print(
        f"The first search of the corpus: {median(k.cpu for k in alone):.1f} s of CPU; on two "
        f"cores {seconds:.1f} s, {faster:.2f} times as fast as on one, where the second core gains "
        f"{second_core_gain():.2f}"
    )


if __name__ == "__main__":
    main()
