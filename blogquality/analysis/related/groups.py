"""A collection's groups of near-duplicate pages, and of blogs that share a template."""

import numpy as np

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.grouping import groups
from blogquality.analysis.similarity.pages import TEXT_METHODS
from blogquality.analysis.similarity.structure import path_cosine, skeleton, tag_paths
from blogquality.extract.text.words import words
from blogquality.storage.index.cells import key_of
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.index.store import Index
from blogquality.utils.progress import progress

SAME_THEME = 0.7
"""The least cosine of two home pages' tag paths. Pages of different kinds share far less."""
_LEAST_WORDS = 50
_ONE_EACH = """
SELECT url, text FROM documents WHERE id IN (
    SELECT arg_max(id, (found_in = 'page' AND chars > 0, chars))
    FROM current_documents GROUP BY key)
"""
_NEWEST = """
FROM archived WHERE status = 200 AND mime LIKE '%html%' AND content_file NOTNULL AND {}
QUALIFY row_number() OVER (PARTITION BY {} ORDER BY length(key), captured_at DESC) = 1 ORDER BY key
"""


def duplicate_pages(index: Index) -> list[list[str]]:
    """Groups of the URLs of near-duplicate pages.

    Only the newest version of each page or feed entry counts, and only with 50 words or more.
    """
    total = index.update_documents().count("documents")
    urls, sketches = list[str](), list[Fingerprint]()
    with progress("Sketching pages") as advance:
        for row in index.rows(_ONE_EACH):
            if len(found := words(row["text"])) >= _LEAST_WORDS:
                urls.append(row["url"])
                sketches.append(Fingerprint.of([found]))
            advance(1, total)
    least = TEXT_METHODS["shingles"].threshold
    found_groups = groups(sketches, lambda a, b: sketches[a].similarity(sketches[b]) >= least)
    return [sorted(urls[n] for n in group) for group in found_groups]


def shared_templates(index: Index, directory: BlogDirectory) -> list[list[str]]:
    """Groups of the URLs of blogs whose home pages share a template.

    In a collection without blogs, each site's shortest URL stands for its home page.
    """
    index.update_captures()
    homes = [key_of(directory.nodes.names[node]) for node in (*directory.blogs, *directory.copies)]
    if homes:
        rows = index.rows(_NEWEST.format("key IN (FROM unnest(?))", "key"), [homes])
    else:
        rows = index.rows(_NEWEST.format("site NOTNULL", "site"))
    urls, paths, sketches = list[str](), list[np.ndarray](), list[Fingerprint]()
    for row in rows:
        if page := index.capture(row).page:
            own = tag_paths(skeleton(page))
            urls.append(page.url)
            paths.append(np.array([hash(path) for path in own]))
            sketches.append(Fingerprint.of([[path] for path in own]))
    found = groups(sketches, lambda a, b: path_cosine(set(paths[a]), set(paths[b])) >= SAME_THEME)
    return [[urls[n] for n in group] for group in found]
