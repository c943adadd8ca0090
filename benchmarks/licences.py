"""Each blog's `licence` and the CPU time that it takes. Check the list against the blogs' pages.

It reads the collections that are named on the command line, or else a fresh crawl of the corpus.
"""

import sys
import tempfile
from pathlib import Path
from time import process_time

from blogquality.features import COLUMNS

from harness import crawl_corpus, need_shared, parsed_blogs

(LICENCE,) = (column for column in COLUMNS if column.name == "licence")


def main() -> None:
    need_shared()
    seconds, found = 0.0, []
    with tempfile.TemporaryDirectory() as scratch:
        folders = list(map(Path, sys.argv[1:])) or [crawl_corpus(Path(scratch, "corpus"))]
        start = process_time()
        for blog in (blog for folder in folders for blog in parsed_blogs(folder)):
            before = process_time()
            found.append(licence := LICENCE.value(blog))
            seconds += process_time() - before
            if licence or any("creativecommons.org" in page.html for page in blog.pages):
                print(blog.url, licence or "none, but it links to Creative Commons")
    share = seconds / (process_time() - start)
    print(f"{sum(map(bool, found))} of {len(found)} blogs have a licence.")
    print(f"It takes {1000 * seconds / len(found):.1f} ms a blog, {share:.1%} of rereading them.")


if __name__ == "__main__":
    main()
