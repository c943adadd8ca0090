"""Agreement with the labels of the corpus's single pages: blog or not, counts, main text."""

import json
import tempfile
from collections import Counter
from pathlib import Path

from blogquality.extract.compression import decompress
from blogquality.extract.html.page import Page
from blogquality.extract.text.words import squeeze
from blogquality.storage.archive import Archive

from harness import SHARED, crawl_corpus, need_shared, read_csv


def main() -> None:
    need_shared()
    lines = (SHARED / "corpus/pages/pages.jsonl").read_text("utf-8").splitlines()
    labels = {label["url"]: label for label in map(json.loads, lines)}
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        seeds = Path(folder, "pages.txt")
        seeds.write_text("\n".join(labels), "utf-8")
        out = crawl_corpus(Path(folder, "pages"), seeds)
        blogs = {row["seed"] for row in read_csv(out / "features.csv")}
        archive = Archive(out)
        for seed in archive.seeds():
            label = labels[seed.text]
            tally["verdict"] += (seed.text in blogs) == bool(label["feeds"])
            entry = [each for each in archive.fetch_list(seed) if each["role"] == "seed"][-1]
            response = archive.load(entry).response
            body = decompress(response.body, response.header("Content-Encoding"), 2**30)
            page = Page(seed.url, body, response.header("Content-Type"))
            tally["counts"] += (page.title or "") == squeeze(label["title"] or "") and all(
                page.tag_counts[name] == number for name, number in label["counts"].items()
            )
            text = squeeze(page.main_text)
            tally.update("found" if squeeze(s) in text else "wrong" for s in label["main_text_has"])
            tally["wrong"] += sum(squeeze(s) in text for s in label["main_text_lacks"])
    print(f"Blog or not: {tally['verdict']} of {len(labels)}")
    print(f"Title and element counts: {tally['counts']} of {len(labels)}")
    print(f"Main text F1: {2 * tally['found'] / (2 * tally['found'] + tally['wrong']):.3f}")


if __name__ == "__main__":
    main()
