"""Harvested posts beside an engine's truth.json, which is written from its database."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo


def disagreements(posts, truth, *, with_pingbacks=True):
    """A line for each post that is missing or false, and for each field that is wrong.

    WordPress shows pingbacks on its pages, without a date, but leaves them out of its API.
    """
    found = {post.url: post for post in posts}
    wanted = {post["url"]: post for post in truth["posts"]}
    lines = [f"missing: {url}" for url in wanted.keys() - found.keys()]
    lines += [f"no post: {url}" for url in found.keys() - wanted.keys()]
    if len({post.id for post in posts} - {None}) != len(posts):
        lines.append("id: not every post has one of its own")
    expect = _of_ghost if truth["generator"] == "ghost" else _of_wordpress
    for url in wanted.keys() & found.keys():
        ours, theirs = _of_harvest(found[url]), expect(wanted[url], truth)
        if ours["comments"] is None and theirs["completeness"] != "whole":
            del theirs["comments"], theirs["pingbacks"]  # they are behind the gate too
        elif not (with_pingbacks or ours["pingbacks"]):
            del theirs["pingbacks"]
        lines += [
            f"{name}: {url} has {_short(ours[name])}, not {_short(value)}"
            for name, value in theirs.items()
            if ours[name] != value
        ]
        if "comments" in theirs and ours["comments"] == theirs["comments"]:
            lines += _wrong_comments(found[url], wanted[url])
    return sorted(lines)


def _of_harvest(post):
    return {
        "title": post.title,
        "time": post.published_at,
        "day": post.published_on,
        "authors": post.authors,
        "author": post.author,
        "tags": sorted(post.tags),
        "completeness": post.completeness,
        "text": post.text.split(),
        "has_record": bool(post.record_id or not post.text),
        "comments": post.comments
        and [(k.author, k.published_at, bool(k.parent_id)) for k in _by_readers(post)],
        "pingbacks": [k.author for k in post.comments or () if k.kind == "pingback"],
    }


def _of_any(post, zone, authors):
    time = datetime.fromisoformat(post["date"])
    return {
        "title": post["title"],
        "time": time,
        "day": time.astimezone(zone).date(),
        "authors": authors,
        "author": authors[0],
        "has_record": True,
    }


def _of_ghost(post, truth):
    return _of_any(post, ZoneInfo(truth["timezone"]), post["authors"]) | {
        "tags": sorted(post["tags"]),
        "completeness": "whole" if post["visibility"] == "public" else "teaser",
        "text": post["public_text"].split(),
        "comments": [(k["author"], _time(k), bool(k["reply"])) for k in post["comments"]],
        "pingbacks": [],
    }


def _of_wordpress(post, _):
    # The truth names no parents, but a reply is written two or four hours after its post.
    replies = [datetime.fromisoformat(post["date"]) + timedelta(hours=n) for n in (2, 4)]
    return _of_any(post, UTC, [post["author"]]) | {
        "tags": sorted(post["categories"] + post["tags"]),
        "completeness": "protected" if post["protected"] else "whole",
        "text": [] if post["protected"] else _words(post["html"]),
        "comments": [(k["author"], _time(k), _time(k) in replies) for k in _in_database(post)],
        "pingbacks": [k["author"] for k in post["comments"] if k["type"] == "pingback"],
    }


def _wrong_comments(post, truth):
    """Each reply answers the comment before it. Only Ghost's truth has the texts."""
    before = None
    for ours, theirs in zip(_by_readers(post), _in_database(truth), strict=True):
        if ours.parent_id not in (None, before):
            yield f"comment's parent: {post.url} has {ours.parent_id}, not {before}"
        if "html" in theirs and ours.text.split() != _words(theirs["html"]):
            yield f"comment's text: {post.url} has {_short(ours.text)}"
        if not (ours.text and ours.markdown):
            yield f"comment's text: {post.url} has none"
        before = ours.id


def _by_readers(post):
    return [k for k in post.comments if k.kind == "comment"]


def _in_database(post):
    return sorted((k for k in post["comments"] if k.get("type") != "pingback"), key=_time)


def _time(comment):
    return datetime.fromisoformat(comment["date"]).replace(tzinfo=UTC)


def _words(html):
    return re.sub("<[^>]*>", "", html.replace("</p>", " ")).split()


def _short(value):
    def plain(each):
        return f"({', '.join(map(str, each))})" if isinstance(each, tuple) else str(each)

    text = f"[{' '.join(map(plain, value))}]" if isinstance(value, list) else str(value)
    return text if len(text) <= 300 else f"{text[:150]} … {text[-150:]} ({len(value)} long)"
