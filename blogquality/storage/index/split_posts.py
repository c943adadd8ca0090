"""The posts that go on over several pages, with the text of all."""

from dataclasses import replace

from blogquality.posts.post import Post
from blogquality.posts.split_posts import MAX_PARTS, goes_on, joined_parts
from blogquality.posts.versions import Version
from blogquality.storage.index.post_moves import Rows
from blogquality.storage.index.versions import HEAD, post_in

_HAS_ANY = "SELECT true FROM documents WHERE next_part NOTNULL AND {scope} LIMIT 1"
_PAGES = f"""
WITH sought AS MATERIALIZED (SELECT next_part FROM documents WHERE next_part NOTNULL AND {{scope}}),
led AS MATERIALIZED (
    SELECT key AS next_part, arg_max(location_key, captured_at) AS target FROM archived
    WHERE key IN (FROM sought) AND location_key <> key AND captured_at <= {{until}} GROUP BY key)
SELECT {HEAD}, d.text, d.markdown, may_be_first, coalesce(target, next_part) AS next_part
FROM (FROM ({{documents}}) WHERE found_in = 'page' AND markdown NOTNULL AND (
    next_part NOTNULL OR key IN (FROM sought UNION ALL SELECT target FROM led))) d
LEFT JOIN led USING (next_part)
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
            if len(chain) > 1:
                self.parts.update(chain[1:])
                self._whole[pages[first]["id"]] = joined_parts([posts[key] for key in chain])

    def whole(self, page: Version) -> Version:
        """The version of a first page gets the text of all parts. Any other stays without text."""
        if not (whole := self._whole.get(page.id)):
            return page
        post = replace(page.post, text=whole.text, markdown=whole.markdown)
        post.completeness = whole.completeness
        return replace(page, post=post, chars=len(whole.text))
