"""The posts of a collection. SQL gathers the versions at each URL, and `posts/` joins them."""

import json
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa

from blogquality.extract import urls
from blogquality.posts.comment import Comment
from blogquality.posts.joining import JoinedPost
from blogquality.posts.post import ListedPost, Post
from blogquality.posts.post_sources import Harvested, PostSources
from blogquality.storage.index.blog_moves import BlogMoves
from blogquality.storage.index.cells import NUMBER, TEXT, TIME, date_cells, key_of, naive
from blogquality.storage.index.comments import stored_comments
from blogquality.storage.index.post_moves import PostMoves
from blogquality.storage.index.preview import preview_tables
from blogquality.storage.index.split_posts import SplitPosts
from blogquality.storage.index.stage import Stage
from blogquality.storage.index.store import Index
from blogquality.storage.index.versions import HEAD, documents_sql, post_in, version_in
from blogquality.storage.index.wishes import PAGE_DIRECTIVES, OwnersWishes
from blogquality.utils.progress import tracked
from blogquality.utils.scratch import scratch_database

# DuckDB can neither sort nor join many long texts in little memory. So a post's `body` only names
# the document that has them, and `text` and `markdown` are NULL unless a pipeline has changed them
# or they are joined from several pages.
_HEADS = pa.schema(
    {
        **dict.fromkeys(("url", "blog", "site", "title"), TEXT),
        "published_at": TIME,
        "author": TEXT,
        "tags": pa.list_(TEXT),
        **dict.fromkeys(("language", "text", "feed_url"), TEXT),
        "captured_at": TIME,
        "markdown": TEXT,
        "published_on": pa.date32(),
        "utc_offset": NUMBER,
        "text_source": TEXT,
        "is_protected": pa.bool_(),
        "extra": TEXT,
        **dict.fromkeys(("id", "completeness", "record_id"), TEXT),
        **dict.fromkeys(("authors", "former_urls"), pa.list_(TEXT)),
        "licence": TEXT,
        "reservations": pa.list_(TEXT),
        "body": NUMBER,
        "keys": pa.list_(TEXT),
    }
)
WITH_TEXTS = """
SELECT h.* EXCLUDE (body, keys) REPLACE (
    coalesce(h.text, d.text, '') AS text, coalesce(h.markdown, d.markdown, '') AS markdown)
FROM {} h LEFT JOIN documents d ON d.id = body
"""
"""The table `posts`, given a table of heads."""
DATED_DOCUMENTS = """(
    SELECT d.* REPLACE (coalesce(p.published_at, d.published_at) AS published_at,
        coalesce(p.published_on, d.published_on) AS published_on)
    FROM documents d LEFT JOIN (
        SELECT key, max(published_at) AS published_at, max(published_on) AS published_on
        FROM (SELECT unnest(keys) AS key, published_at, published_on FROM post_heads) GROUP BY key
    ) p USING (key))"""
"""The documents, each with the date of its post. It needs `update_posts`."""
# A post keeps its last `extra` that is not NULL, as a row keeps its extra columns. An entry's
# lasting name is its first key, with its first mark less the time of update and the comments.
_BY_PLACE = f"""
WITH saved AS MATERIALIZED (
    SELECT * REPLACE (arg_max(extra, visited_at) OVER (PARTITION BY key) AS extra)
    FROM own_harvested WHERE visited_at <= {{until}} AND {{scope}}
    QUALIFY row_number() OVER (PARTITION BY key ORDER BY visited_at DESC) = 1),
firsts AS (
    SELECT site, post, min(captured_at) AS first_at,
        arg_min(key || string_split(mark, ',')[:5]::TEXT, (captured_at, id)) AS first_name
    FROM documents WHERE post NOTNULL AND {{scope}} GROUP BY ALL)
SELECT found.*, said.* EXCLUDE (key), coalesce(place, key) AS place
FROM (SELECT {HEAD}, licence, blog_licence, first_at, first_name
      FROM ({{documents}}) d LEFT JOIN firsts USING (site, post)
      WHERE is_post NOTNULL OR key IN (SELECT key FROM saved)
      UNION ALL BY NAME
      SELECT key, blog, listed, edits, extra, is_dropped, visited_at AS first_at FROM saved) found
LEFT JOIN ({PAGE_DIRECTIVES}) said USING (key)
LEFT JOIN places USING (key) ORDER BY place, first_at, id
"""
# An entry's document has the time of the capture that was stored first, which may be a later one.
_AS_SEEN_THEN = """
SELECT d.* REPLACE (
    if(captured_at > '{until}', coalesce(seen_at, captured_at), captured_at) AS captured_at)
FROM ({documents}) d LEFT JOIN (
    SELECT id, min(captured_at) AS seen_at FROM reverts GROUP BY id) USING (id)
"""
_IN_ORDER = "ORDER BY blog, published_at, url, title, id"
_ROWS_AT_ONCE = 20_000


def update_posts(index: Index) -> Stage:
    """Give SQL the table `post_heads`, which is kept until the collection grows."""
    with index.building():
        read = index.update_documents()
        basis = f"{read.token} {read.cursor} {index.value('SELECT count(*) FROM harvested')}"
        stage = Stage(index.home / "posts", {"post_heads": _HEADS}, basis)
        if not stage.cursor:
            joined = tracked(_joined(index, documents_sql()), "Joining posts")
            stage.fill("post_heads", _tables_of(joined))
        index.attach(stage, "post_heads")
    return stage


def heads_at(index: Index, documents: str, until: datetime, **tables: Any) -> Any:
    """An Arrow table like `post_heads`, of some documents and of what was known by a time."""
    documents = _AS_SEEN_THEN.format(documents=documents, until=until)
    found = _joined(index, documents, until=until, **tables)
    return pa.concat_tables([_HEADS.empty_table(), *_tables_of(found)])


def _joined(
    index: Index,
    query: str,
    sites: Sequence[str] = (),
    until: datetime | None = None,
    **tables: Any,
) -> Iterator[JoinedPost]:
    """The posts among the documents that `query` selects, of all sites or of some."""
    limit, moves = f"TIMESTAMP '{until or 'infinity'}'", BlogMoves(index, until)

    def ask(sql: str, **more: Any) -> Iterator[dict[str, Any]]:
        sql = sql.format(documents=query, until=limit, scope=_scope(sites))
        return index.rows(sql, sites, **tables, **more)

    split, wishes = SplitPosts(ask), OwnersWishes(index, ask)
    places = PostMoves(ask, moves, ignored=split.parts)
    found = ask(_BY_PLACE, places=places.table())
    found = (k for k in found if k["key"] not in split.parts or k["found_in"] == "feed")
    for key, group in groupby(found, itemgetter("place")):
        rows = list(group)
        place = PostSources(key, post_urls=places.post_urls.get(key))
        for row in rows:
            if row["found_in"]:
                by_source = {"page": place.pages, "feed": place.entries, "api": place.from_api}
                versions = by_source[row["found_in"]]
                versions.append(split.whole(version_in(row)))
                versions[-1].post.id = row["first_name"]
            else:
                listed = ListedPost.from_json(row["key"], json.loads(row["listed"]))
                edits, extra = (json.loads(row[name] or "{}") for name in ("edits", "extra"))
                edits |= {"blog": row["blog"]} | ({"extra": extra} if row["extra"] else {})
                place.harvested[row["key"]] = Harvested(listed, edits, row["is_dropped"])
        for each in place.posts():
            each.post.blog = each.post.blog and moves.home(each.post.blog)
            wishes.fill(each, rows)
            yield each


def _scope(sites: Sequence[str]) -> str:
    """A condition on `site`, for a query that is given the sites as its parameters."""
    return f"site IN ({', '.join(f'${n + 1}' for n in range(len(sites)))})" if sites else "true"


def _tables_of(posts: Iterator[JoinedPost]) -> Iterator[Any]:
    while heads := [_head_of(post) for post in islice(posts, _ROWS_AT_ONCE)]:
        yield pa.Table.from_pylist(heads, _HEADS)


def _head_of(joined: JoinedPost) -> dict[str, Any]:
    post = joined.post
    return vars(post) | {
        **date_cells(post.published_at, post.url, post.shown_on),
        **{name: joined.edits.get(name, vars(post)[name] or None) for name in ("text", "markdown")},
        "site": urls.site_of(post.url),
        "captured_at": post.captured_at and naive(post.captured_at),
        "extra": json.dumps(post.extra, ensure_ascii=False) if post.extra else None,
        "body": joined.body and joined.body.id,
        "keys": [version.key for version in (joined.page, joined.entry) if version],
    }


def stored_posts(
    index: Index, blogs: Sequence[str] | None = None, until: datetime | None = None
) -> Iterator[Post]:
    """The posts of all blogs or of some, now or as of a time, blog by blog and oldest first."""
    then = {}
    if until is None:
        update_posts(index)
    else:
        index.update_documents()
        documents = documents_sql(when=f"captured_at <= '{naive(until)}'")
        then["post_heads"] = heads_at(index, documents, naive(until))
    heads, given, is_chosen = _heads_of(index, blogs, until)
    bodies = f"SELECT id, text, markdown FROM documents WHERE id IN (SELECT body {heads})"
    rows = index.rows(f"{heads} {_IN_ORDER}", given, **then)
    # The texts wait on disk while the heads are sorted.
    some = None if blogs is None else index.rows(heads, given, **then)
    with (
        scratch_database("the posts' texts") as spool,
        stored_comments(index, some, until) as comments,
    ):
        spool.execute("CREATE TABLE bodies (id INTEGER PRIMARY KEY, text, markdown)")
        texts = index.rows(bodies, given, **then)
        spool.executemany("INSERT INTO bodies VALUES (:id, :text, :markdown)", texts)
        for row in filter(is_chosen, rows):
            body = spool.execute("SELECT text, markdown FROM bodies WHERE id = :body", row)
            yield _with_texts(row, comments.of(row), *body.fetchone() or ())


def stored_heads(index: Index, blogs: Sequence[str] | None = None) -> Iterator[Post]:
    """The posts of `stored_posts` in the same order, without their texts and comments."""
    update_posts(index)
    heads, given, is_chosen = _heads_of(index, blogs, None)
    sql = f"SELECT * REPLACE ('' AS text, '' AS markdown, NULL AS extra) {heads} {_IN_ORDER}"
    return (_with_texts(row, None) for row in index.rows(sql, given) if is_chosen(row))


def _heads_of(
    index: Index, blogs: Sequence[str] | None, until: datetime | None
) -> tuple[str, list[Any], Callable[[Mapping[str, Any]], bool]]:
    """A query for the heads on these blogs' sites, its parameters, and which rows are theirs."""
    if blogs is None:
        return "FROM post_heads", [], lambda _: True
    moves = BlogMoves(index, until and naive(until))
    homes = list(map(moves.home, blogs))
    keys = set(map(key_of, homes))
    sql = "FROM post_heads WHERE site IN (FROM unnest($1))"
    return sql, [["", *moves.sites(homes)]], lambda row: _belongs_to(keys, row["blog"], row["url"])


def _with_texts(
    head: Mapping[str, Any],
    comments: list[Comment] | None,
    text: str | None = "",
    markdown: str | None = "",
) -> Post:
    """A joined post, given its body's texts. Those that a pipeline has set take their place."""
    return post_in(
        head,
        text=text or "" if head["text"] is None else head["text"],
        markdown=markdown or "" if head["markdown"] is None else head["markdown"],
        text_source=head["text_source"],
        id=head["id"],
        comments=comments,
        former_urls=head["former_urls"],
        licence=head["licence"],
        reservations=head["reservations"],
        extra=json.loads(head["extra"] or "{}"),
    )


def newest_posts(
    index: Index, blog: str, in_full: int | str, visit_id: str | None = None
) -> list[Post]:
    """One blog's posts, the newest first, without the work on others.

    Only the first `in_full` have texts and comments or, given a URL's key, the posts at that URL.
    With `visit_id` they come from that visit's captures, and need no `update_documents`.
    """
    moves = BlogMoves(index)
    sites, keys = sorted(moves.sites([blog])), {key_of(moves.home(blog))}
    tables = preview_tables(index, visit_id) if visit_id else {}
    found = _joined(index, documents_sql(scope=_scope(sites)), sites, **tables)
    heads = [_head_of(k) for k in found if _belongs_to(keys, k.post.blog, k.post.url)]
    heads.sort(key=itemgetter("url"))
    heads.sort(key=lambda head: (bool(head["published_at"]), head["published_at"]), reverse=True)
    if isinstance(in_full, int):
        full = heads[:in_full]
    else:
        full = [k for k in heads if in_full in map(key_of, (k["url"], *k["former_urls"]))]
    sql = f"SELECT id, text, markdown FROM documents WHERE {_scope(sites)}"
    sql += f" AND id IN (FROM unnest(${len(sites) + 1}))"
    rows = index.rows(sql, [*sites, [-1, *(k["body"] for k in full)]], **tables)
    texts = {row["id"]: (row["text"], row["markdown"]) for row in rows}
    with stored_comments(index, full, **tables) as comments:
        threads = {head["id"]: comments.of(head) for head in full}
    return [
        _with_texts({"utc_offset": 0} | k, threads.get(k["id"]), *texts.get(k["body"], ()))
        for k in heads
    ]


def _belongs_to(blogs: Container[str], owner: str | None, url: str) -> bool:
    """A post within a blog's URL counts too, as if imported, unless an inner blog has it."""
    key = key_of(owner or "")
    return key in blogs or (lies_in(key_of(url), blogs) and not lies_in(key, blogs))


def lies_in(key: str, folders: Container[str]) -> bool:
    """Whether the key of a URL is one of these, or below one of them."""
    parts = key.partition("?")[0].split("/")
    return any("/".join(parts[:n]) in folders for n in range(1, len(parts) + 1))


def harvested_posts(folder: Path, blogs: list[str], since: datetime | None) -> Iterator[Post]:
    """These blogs' posts: all, or those that a harvest has saved since a time."""
    with Index(folder) as index:
        index.update_captures()
        fresh = "SELECT DISTINCT key FROM harvested WHERE visited_at >= ?"
        keys = {row["key"] for row in index.rows(fresh, [naive(since)])} if since else None
        yield from (k for k in stored_posts(index, blogs) if keys is None or key_of(k.url) in keys)


def has_work_of_pipelines(folder: Path) -> bool:
    """Whether a pipeline has ever dropped a post of the collection, or changed it."""
    with Index(folder) as index:
        index.update_captures()
        is_changed = "is_dropped OR edits NOTNULL OR extra <> '{}'"
        return bool(index.value(f"SELECT bool_or({is_changed}) FROM harvested"))
