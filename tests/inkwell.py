"""Inkwell, a made-up blog engine whose API lists its posts page by page."""

from datetime import datetime

from blogquality import ApiReply, ListedPost, ListingPage, Platform, PostsApi


def read_posts(reply: ApiReply) -> ListingPage:
    data = reply.json()
    posts = [
        ListedPost(item["path"], item["title"], datetime.fromisoformat(item["date"]))
        for item in data["posts"]
    ]
    return ListingPage(posts, total=data.get("count"), next_url=data["next"])


INKWELL = Platform(
    name="inkwell",
    traces=("/static/inkwell.js",),
    api=PostsApi(first_url=lambda home: "/api/posts?page=1", read=read_posts),
)
