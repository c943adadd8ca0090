"""List the best blogs' reasons for a check by hand, and count how often each statement recurs.

Usage: reasons.py [--write] COLLECTION...

Give crawls of the corpora that the judgement is fitted to. `--write` first replaces the package's
norms.json with the figures of their blogs that are not judged spam, machine or placeholder.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from blogquality.analysis.curation.shortlist import ListedBlog, Shortlist
from blogquality.features.judgement import norms
from blogquality.features.judgement.merits import MERITS
from blogquality.tables.reading import read_table

TOP = 40


def write_norms(frame: pd.DataFrame) -> None:
    people = frame[frame["judged_kind"].isin(["personal", "organisation", "portfolio"])]
    cuts, lines = np.arange(1, norms.STEPS) / norms.STEPS, []
    for merit in MERITS:
        values = np.quantile(people[merit.column].dropna().astype(float), cuts)
        lines.append(f' "{merit.column}": {json.dumps([float(f"{k:.3g}") for k in values])}')
    Path(norms.__file__).with_name(norms.FILE).write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"Wrote the figures of {len(people)} blogs. Replay the collections to use them.")


def statements(reasons: str) -> list[str]:
    clauses = re.split(r"; |\. (?=[A-Z\d])|\.$", reasons)
    return [re.sub(r"^(?:Merits|Faults|Doubts)[^:]*: ", "", k) for k in clauses if k]


def kind_of(statement: str) -> str:
    """A statement without its figures and examples."""
    plain = re.sub(r" \(.*|unusually | is from .*", "", statement).replace("characters", "words")
    return re.sub(r"(?:all |\d+ of the )?\d[\d,]*", "N", plain, flags=re.I)


def main() -> None:
    frame = pd.concat([read_table(Path(k)) for k in sys.argv[1:] if k != "--write"])
    if "--write" in sys.argv:
        write_norms(frame)
        return
    best = Shortlist.of([ListedBlog.of(row, ()) for row in frame.to_dict("records")], TOP).best
    for blog in best:
        print(f"{blog.url} {blog.quality:.2f} {blog.about} {blog.reasons}")
        print(*(f"    {post.title} <{post.url}>\n" for post in blog.best_posts), sep="", end="")
    said = [k for blog in best for k in statements(blog.reasons or "")]
    print(f"{len(said)} statements on {len(best)} blogs")
    print("commonest, word for word:", Counter(said).most_common(3))
    print("commonest, whatever the figures:", Counter(map(kind_of, said)).most_common())


if __name__ == "__main__":
    main()
