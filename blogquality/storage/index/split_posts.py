"""The posts that go on over several pages, with the text of all."""

from dataclasses import replace
from itertools import pairwise

from blogquality.posts.post import Post
from blogquality.posts.split_posts import MAX_PARTS, goes_on, joined_parts
from blogquality.posts.versions import Version
from blogquality.storage.index.post_moves import Rows
from blogquality.storage.index.versions import HEAD, post_in

_HAS_ANY = "SELECT true FROM documents WHERE next_part NOTNULL AND {scope} LIMIT 1"
# A page that has lost its link, as under a new theme, still leads where it last did.
_PAGES = f"""
WITH links AS MATERIALIZED (
    SELECT key, next_part, may_be_first, chars AS linked_chars FROM documents
    WHERE next_part NOTNULL AND {{scope}} AND captured_at <= {{until}}
      AND id NOT IN (FROM never_counted)
    QUALIFY row_number() OVER (PARTITION BY key ORDER BY captured_at DESC, id DESC) = 1),
sought AS MATERIALIZED (SELECT next_part FROM documents WHERE next_part NOTNULL AND {{scope}}),
led AS MATERIALIZED (
    SELECT key AS part, arg_max(location_key, captured_at) AS target FROM archived
    WHERE key IN (FROM sought) AND location_key <> key AND captured_at <= {{until}} GROUP BY key)
SELECT {HEAD}, d.text, d.markdown, coalesce(d.may_be_first, l.may_be_first) AS may_be_first,
    coalesce(target, d.next_part, l.next_part) AS next_part,
    if(d.next_part ISNULL, d.chars - linked_chars, NULL) AS grown_by
FROM (FROM ({{documents}}) WHERE found_in = 'page' AND markdown NOTNULL AND key IN (
    SELECT key FROM links UNION ALL FROM sought UNION ALL SELECT target FROM led)) d
LEFT JOIN links l ON l.key = d.key LEFT JOIN led ON part = coalesce(d.next_part, l.next_part)
"""


class SplitPosts:
    """Follows each first page's links through the pages that the archive has."""

    def __init__(self, rows: Rows) -> None:
        self.parts: set[str] = set()
        """The keys of the further pages, which are no posts of their own."""
        self._whole: dict[int | None, Post] = {}
        pages = {row["key"]: row for row in rows(_PAGES)} if any(rows(_HAS_ANY)) else {}
        posts = {k: post_in(v, text=v["text"], markdown=v["markdown"]) for k, v in pages.items()}
        for first in sorted(pages, key=lambda key: (len(key), key)):
            if first in self.parts or not pages[first]["may_be_first"]:
                continue
            chain = [first]
            while (key := pages[chain[-1]]["next_part"]) in pages and len(chain) < MAX_PARTS:
                if key in chain or not goes_on(posts[first], posts[key]):
                    break
                chain.append(key)
            self.parts.update(chain[1:])
            for n, (key, following) in enumerate(pairwise(chain), 1):
                if 2 * (pages[key]["grown_by"] or 0) > pages[following]["chars"]:
                    chain = chain[:n]  # this page has taken in the text of the rest
                    break
            if len(chain) > 1:
                self._whole[pages[first]["id"]] = joined_parts([posts[key] for key in chain])

    def whole(self, page: Version) -> Version:
        """The version of a first page gets the text of all parts. Any other stays without text."""
        if not (whole := self._whole.get(page.id)):
            return page
        post = replace(page.post, text=whole.text, markdown=whole.markdown)
        post.completeness = whole.completeness
        return replace(page, post=post, chars=len(whole.text))
