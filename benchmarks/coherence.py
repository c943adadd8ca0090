"""The threshold of He's score: the cosine that 5% of unrelated pairs of posts reach."""

import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import mean, quantiles

from blogquality.extract.text.words import words
from blogquality.features.coherence import HE_THRESHOLD, content_vector, cosine

from harness import crawl_corpus, need_shared, parsed_blogs

REPEATS, PAIRS, MIN_BLOGS = 30, 500, 10


def main() -> None:
    need_shared()
    by_language = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for blog in parsed_blogs(crawl_corpus(Path(folder, "corpus"))):
            posts = (words(entry.title) + entry.words for entry in blog.recent_entries)
            if vectors := [v for post in posts if (v := content_vector(post, blog.language))]:
                by_language[blog.language].append(vectors)
    random = Random(1)

    def top_five_percent(blogs: list) -> float:
        pairs = (map(random.choice, random.sample(blogs, 2)) for _ in range(PAIRS))
        return quantiles([cosine(*pair) for pair in pairs], n=20)[-1]

    for language, blogs in by_language.items():
        if len(blogs) >= MIN_BLOGS:
            threshold = mean(top_five_percent(blogs) for _ in range(REPEATS))
            print(f"{language}: {threshold:.3f} over {len(blogs)} blogs (in use: {HE_THRESHOLD})")


if __name__ == "__main__":
    main()
