"""What indexing saves by reusing a page's tree for its segments: `python own_blocks.py DIR`.

DIR is a collection. A second path such as `texts_by_label` must save 3% of its job to stay.
"""

import sys
from collections import Counter
from time import process_time

from blogquality import open_collection
from blogquality.blog.links import references
from blogquality.extract.html.segments import segments_of, texts_by_label
from blogquality.extract.text.language import load_language_model
from blogquality.posts.reading import post_of_page

STEPS = {
    "reading": lambda page: (list(references(page)), post_of_page(page)),
    "new tree": lambda page: [segment.text for segment in segments_of(page)],
    "own tree": texts_by_label,
}

if __name__ == "__main__":
    load_language_model()
    seconds = Counter()
    with open_collection(sys.argv[1]) as collection:
        for capture in collection.captures():
            began = process_time()
            if capture.status == 200 and (page := capture.page):
                for name, step in STEPS.items():
                    step(page)
                    seconds[name] += process_time() - began
                    began = process_time()
    saved = (seconds["new tree"] - seconds["own tree"]) / (seconds["reading"] + seconds["new tree"])
    print(f"Reusing the tree saves {saved:.0%} of the CPU time for reading a page")
