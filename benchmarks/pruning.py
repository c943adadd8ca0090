"""The share of the full index's top ten that a pruned one keeps, for queries within a year."""

from datetime import UTC, datetime
from random import Random
from statistics import mean

from blogquality.analysis.search.compact import CompactIndex, QueryTerms
from blogquality.analysis.search.pruning import METHODS, gain
from blogquality.analysis.search.queries import SearchFilters
from blogquality.extract.text.stems import terms_of

from harness import corpus_index

POSTS = "FROM current_documents WHERE published_at NOTNULL AND title NOTNULL ORDER BY key"
# A control: how much of the gain is due to time, and how much to the rest of the formula.
METHODS["timeless"] = lambda postings: gain(postings, 0 * postings.terms)


def queries(index, full: CompactIndex) -> list[tuple[QueryTerms, SearchFilters]]:
    """One or two words of a post's title, in that post's year."""
    random, found = Random(1), []
    for post in random.sample(list(index.rows(POSTS)), 600):
        words = [word for _, word in terms_of(post["title"], post["language"])]
        text = " ".join(random.sample(words, min(len(words), random.randint(1, 2))))
        since, before = (datetime(post["published_at"].year + n, 1, 1, tzinfo=UTC) for n in (0, 1))
        found.append((full.terms(text), SearchFilters(since=since, before=before)))
    return [query for query in found if full.best(*query, 10)]


def main(index) -> None:
    full = CompactIndex(index, 0, "tcp")
    asked = queries(index, full)
    truth = [{n for _, n in full.best(*query, 10)} for query in asked]
    print(f"{len(asked)} queries; the full index has {full.path.stat().st_size / 1e6:.1f} MB")
    print("| pruned |", *(f"{name} |" for name in METHODS))
    for ratio in (0.5, 0.8):
        kept = []
        for method in METHODS:
            pruned = CompactIndex(index, ratio, method)
            tops = ({n for _, n in pruned.best(*query, 10)} for query in asked)
            kept.append(mean(len(a & b) / len(a) for a, b in zip(truth, tops, strict=True)))
        print(f"| {ratio:.0%} |", *(f"{each:.1%} |" for each in kept))


if __name__ == "__main__":
    with corpus_index() as opened:
        main(opened)
