"""Columns on how closely a blog keeps to one subject.

Every measure here takes time linear in the text, which is cut at MAX_TEXT_CHARS a page.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import combinations, pairwise
from operator import mul
from urllib.parse import unquote

from blogquality.blog.blog import MAX_TEXT_CHARS, Blog, once_per_blog
from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.extract.text.words import stopwords, words
from blogquality.features.column import Column, Group, count, mean, share, summary_statistics

Vector = Counter[str]
Vectors = Callable[[Blog], list[Vector]]

HE_THRESHOLD = 0.09
"""He et al. (IJDAR 2009) call two texts alike if only 5% of unrelated pairs are more so.

benchmarks/coherence.py measures this on posts of different blogs in one language.
"""
_MAX_CATEGORIES = 10


def cosine(a: Vector, b: Vector) -> float:
    """The cosine similarity of two term vectors; 0 if they share no term."""
    return _cosine((a, _length(a)), (b, _length(b)))


def _length(vector: Vector) -> float:
    return math.hypot(*vector.values())


def _cosine(first: tuple[Vector, float], second: tuple[Vector, float]) -> float:
    (a, a_length), (b, b_length) = first, second
    shared = a.keys() & b.keys()
    dot: int = sum(map(mul, map(a.__getitem__, shared), map(b.__getitem__, shared)))
    return dot / (a_length * b_length) if dot else 0.0


def content_vector(terms: Iterable[str], language: str | None) -> Vector:
    """Term frequencies without stopwords and numbers, which any two texts share."""
    vector = Counter(terms)
    for term in (vector.keys() & stopwords(language)).union([t for t in vector if t[0].isdigit()]):
        vector.pop(term)
    return vector


def _topic_pages(blog: Blog) -> list[Page]:
    """The topic pages, sorted by URL, since the thesis's measures depend on the order."""
    return sorted(blog.topic_pages, key=lambda page: urls.identity(page.url))


@once_per_blog
def _texts(blog: Blog) -> list[Vector]:
    return [Counter(words(page.text[:MAX_TEXT_CHARS])) for page in _topic_pages(blog)]


def _labels(blog: Blog) -> list[Vector]:
    labels = ("\n".join(a.label for a in page.outline.anchors) for page in _topic_pages(blog))
    return [Counter(words(text[:MAX_TEXT_CHARS])) for text in labels]


@once_per_blog
def _template(blog: Blog) -> set[str]:
    """The blocks that stand on every topic page and on a page that is no list of posts."""
    pages = [*blog.topic_pages, *(blog.posts or [blog.home])[-1:]]
    return set.intersection(*({block.text for block in page.blocks} for page in pages))


@once_per_blog
def _own_texts(blog: Blog) -> list[Vector]:
    template = _template(blog)
    texts = (
        "\n".join(b.text for b in p.blocks if b.text not in template) for p in _topic_pages(blog)
    )
    return [content_vector(words(text[:MAX_TEXT_CHARS]), blog.language) for text in texts]


@once_per_blog
def _entries(blog: Blog) -> list[Vector]:
    return [content_vector(words(e.title) + e.words, blog.language) for e in blog.recent_entries]


def _categories(blog: Blog) -> list[Vector]:
    return list(_category_vectors(blog).values())


@once_per_blog
def _category_vectors(blog: Blog) -> dict[str, Vector]:
    """A term vector for each of the feed's most used categories, to stand in for topic pages."""
    by_category: dict[str, list[Vector]] = {}
    for entry, vector in zip(blog.recent_entries, _entries(blog), strict=True):
        for name in entry.categories:
            by_category.setdefault(name.casefold(), []).append(vector)
    busiest = sorted(by_category, key=lambda name: (-len(by_category[name]), name))
    return {name: _total(by_category[name]) for name in sorted(busiest[:_MAX_CATEGORIES])}


def topic_cosines(blog: Blog) -> tuple[list[str], list[list[float]]]:
    """The names of a blog's topic pages, or else of its categories, and each pair's cosine."""
    if len(blog.topic_pages) > 1:
        # A tag and a category of one name are one topic to a reader.
        by_name: dict[str, list[Vector]] = {}
        for page, vector in zip(_topic_pages(blog), _own_texts(blog), strict=True):
            by_name.setdefault(_topic_name(page.url), []).append(vector)
        named = {name: _total(vectors) for name, vectors in by_name.items()}
    else:
        named = _category_vectors(blog)
    return list(named), [[cosine(a, b) for b in named.values()] for a in named.values()]


def _topic_name(url: str) -> str:
    last = unquote(urls.identity(url)).rpartition("/")[2].rpartition("=")[2]
    return last.removesuffix(".html").casefold()


def _total(vectors: list[Vector]) -> Vector:
    total: Vector = Counter()
    for vector in vectors:
        total.update(vector)
    return total


@once_per_blog
def _posts(blog: Blog) -> list[Vector]:
    """A term vector for each post: from the feed's entries, or from the pages if it has too few."""
    entries = [vector for vector in _entries(blog) if vector]
    return (
        entries if len(entries) > 1 else [content_vector(w, blog.language) for w in blog.post_words]
    )


def _adjacent(vectors: Vectors) -> Callable[[Blog], float | None]:
    return lambda blog: mean(cosine(a, b) for a, b in pairwise(filter(None, vectors(blog))))


def _overlaps(vectors: Vectors) -> Callable[[Blog], list[float]]:
    return lambda blog: [
        len(a.keys() & b.keys()) / (len(a) + len(b))
        for a, b in pairwise(filter(None, vectors(blog)))
    ]


def _all_pairs(vectors: Vectors) -> Callable[[Blog], list[float]]:
    def cosines(blog: Blog) -> list[float]:
        measured = [(vector, _length(vector)) for vector in vectors(blog) if vector]
        return [_cosine(*pair) for pair in combinations(measured, 2)]

    return once_per_blog(cosines)


def _similarity_columns(prefix: str, what: str, vectors: Vectors) -> tuple[Column, ...]:
    """The four columns that compare one kind of text, which `what` names in their meanings."""
    pairs = _all_pairs(vectors)
    return (
        share(
            f"{prefix}_adjacent_cosine", f"Mean cosine of consecutive {what}.", _adjacent(vectors)
        ),
        share(
            f"{prefix}_pair_cosine",
            f"Mean cosine of all pairs of {what}.",
            lambda b: mean(pairs(b)),
        ),
        Column(
            f"{prefix}_mean_overlap",
            float,
            "0 to 0.5",
            f"Mean term overlap of consecutive {what}.",
            lambda b: mean(_overlaps(vectors)(b)),
        ),
        share(
            f"{prefix}_he_score",
            f"He's score: the share of the pairs of {what} whose cosine is at least "
            f"{HE_THRESHOLD}.",
            lambda b: mean(similarity >= HE_THRESHOLD for similarity in pairs(b)),
        ),
    )


def _template_share(blog: Blog) -> float | None:
    if len(blog.topic_pages) < 2:
        return None
    return mean(
        sum(len(b.text) for b in page.blocks if b.text in _template(blog)) / len(page.text)
        for page in blog.topic_pages
        if page.text
    )


COHERENCE = Group(
    "Coherence",
    "How closely a blog keeps to one subject, measured by how alike its texts are. The "
    "cosine of two texts compares their word frequencies: 0 if they share no word, 1 if "
    "they use the same words equally often. Their term overlap is the number of "
    "distinct words that they share, divided by the sum of each one's distinct words. "
    "He's score is [a share of similar pairs](measuring.md#coherence). The first five "
    "columns are the thesis's. They compare whole topic pages in the order of their "
    "URLs, and so mostly measure the template, which is the text that the theme "
    "puts on every page. The `own` columns leave out that template. The `category` "
    "columns compare the feed's ten most used categories, each as the text of its "
    "recent entries, and the `post` columns compare single posts; both serve blogs "
    "without topic pages. The `own`, `category` and `post` columns leave out stopwords "
    "and numbers. Every measure needs two texts.",
    (
        share(
            "coherence_adjacent_cosine",
            "Mean cosine of consecutive topic pages' text.",
            _adjacent(_texts),
            "JiyinHeCoherencePerUrls",
        ),
        share(
            "coherence_label_adjacent_cosine",
            "Mean cosine of consecutive topic pages' link texts.",
            _adjacent(_labels),
        ),
        *summary_statistics(
            "coherence_{}_overlap",
            "0 to 0.5",
            "term overlap of consecutive topic pages",
            _overlaps(_texts),
        ),
        share(
            "coherence_template_share",
            "Mean share of a topic page's text that is template.",
            _template_share,
        ),
        *_similarity_columns("coherence_own", "topic pages without their template", _own_texts),
        *_similarity_columns("coherence_category", "feed categories", _categories),
        *_similarity_columns("coherence_post", "recent posts", _posts),
        count(
            "coherence_post_count",
            "Posts that the `coherence_post_*` columns compare. He et al. found their score "
            "reliable from about 20.",
            lambda b: sum(map(bool, _posts(b))),
        ),
    ),
)
