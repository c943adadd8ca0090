"""On the corpus: posts found by their titles, and categorized with their own tags as labels."""

from collections import Counter
from random import Random

import numpy as np

from blogquality.analysis.search.full_text import FullTextIndex
from blogquality.analysis.search.queries import SearchFilters
from blogquality.analysis.topics.categories import CategoryClassifier
from blogquality.analysis.topics.vectors import TermVectors
from blogquality.storage.index.directory import BlogDirectory

from harness import corpus_index, read_csv

POSTS = "FROM current_documents WHERE found_in = 'feed' AND title NOTNULL ORDER BY key"
CATEGORIES, EXAMPLES, DRAWS = 10, 10, 10


def titles(index, posts) -> None:
    engine = FullTextIndex(index)
    languages = {row["url"]: row["language"] for row in read_csv(index.folder / "features.csv")}

    def is_found(post) -> bool:
        return post["key"] in [
            page["key"] for _, page in engine.best_pages(post["title"], SearchFilters(), 3)
        ]

    def sample(listed):
        return Random(1).sample(listed, min(200, len(listed)))

    print(f"200 of all posts: {np.mean(list(map(is_found, sample(posts)))):.1%}")
    times = Counter(post["title"].lower() for post in posts)
    for language, _ in Counter(languages[post["blog"]] for post in posts).most_common():
        drawn = sample([post for post in posts if languages[post["blog"]] == language])
        missed = [post["title"] for post in drawn if not is_found(post)]
        shared = sum(times[title.lower()] > 3 for title in missed)
        print(
            f"  {language or 'unknown'}: {1 - len(missed) / len(drawn):.1%} of {len(drawn)}; "
            f"{shared} missed have a title that over three posts share; others: "
            f"{[title for title in missed if times[title.lower()] <= 3][:8]}"
        )


def categories(vectors: TermVectors, posts, split_by: str) -> None:
    """With examples from other blogs than the tested posts, no author can be recognised."""
    posts = [post for post in posts if post["chars"] >= 300 and post["tags"]]
    tags = [{tag.lower() for tag in post["tags"]} - {"uncategorized"} for post in posts]
    pairs = zip(posts, tags, strict=True)
    uses = Counter(tag for tag, _ in {(tag, post[split_by]) for post, own in pairs for tag in own})
    names = set(sorted(uses, key=lambda tag: (-uses[tag], tag))[:CATEGORIES])
    rows, tally = vectors.of_pages[[vectors.row_of_key[post["key"]] for post in posts]], Counter()
    for seed in range(DRAWS):
        random = Random(seed)
        teaches = {k: random.random() < 0.5 for k in sorted({post[split_by] for post in posts})}
        examples = []
        for name in sorted(names):
            own = [n for n, p in enumerate(posts) if teaches[p[split_by]] and name in tags[n]]
            examples += [(n, name) for n in random.sample(own, min(EXAMPLES, len(own)))]
        chosen, labels = zip(*examples, strict=True)
        tested = [n for n, post in enumerate(posts) if not teaches[post[split_by]]]
        matches = CategoryClassifier(rows[list(chosen)], labels, vectors.of_pages).match(
            rows[tested]
        )
        for n, match in zip(tested, matches, strict=True):
            kind = "tagged" if tags[n].intersection(labels) else "other"
            tally.update({kind: 1, f"{kind} clear": bool(match.category)})
            tally.update(right=match.category in tags[n], nearest=match.nearest in tags[n])
    print(
        f"By {split_by}, {' '.join(sorted(names))}: of {tally['tagged'] / DRAWS:.0f} posts with "
        f"such a tag {tally['tagged clear'] / tally['tagged']:.0%} get a category, and "
        f"{tally['right'] / tally['tagged clear']:.0%} of those one of their own; the nearest is "
        f"right for {tally['nearest'] / tally['tagged']:.0%}. "
        f"Of other posts {1 - tally['other clear'] / tally['other']:.0%} get none."
    )


if __name__ == "__main__":
    with corpus_index() as opened:
        entries = list(opened.rows(POSTS))
        titles(opened, entries)
        of_corpus = TermVectors(opened, BlogDirectory(opened.folder))
        categories(of_corpus, entries, "key")
        categories(of_corpus, [post for post in entries if post["language"] == "en"], "blog")
