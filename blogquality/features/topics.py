"""Columns on the blog's tags and categories."""

from collections import Counter

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.extract.html.page import Page, inside
from blogquality.features.column import Column, Group, count, flag, mean
from blogquality.posts.entries import listed_posts
from blogquality.sites.topics import Topic, topic_indexes, topic_links

_IN_SIDEBARS = inside(("aside", "[role=complementary]", "#sidebar", ".widget-area"), "a[href]")


@once_per_blog
def _links_by_page(blog: Blog) -> list[list[Topic]]:
    return [topic_links(page, blog.url) for page in blog.pages]


def _distinct(kind: str, blog: Blog) -> int:
    return len({t.name for links in _links_by_page(blog) for t in links if t.kind == kind})


def _filed_posts(page: Page, blog: Blog) -> int:
    """A sidebar's recent posts are not the topic's. A sidebar that holds all posts is none."""
    links = Counter(link.url for link in page.links)
    links.subtract(page.urls_at(_IN_SIDEBARS))
    posts = listed_posts(page, blog.url)
    return sum(links[url] > 0 for url in posts) or len(posts)


TOPICS = Group(
    "Tags and categories",
    "A topic is a tag or a category, and a topic page lists the posts that are filed "
    "under one. The counts are of the topics that any fetched page links to.",
    (
        count("topic_tag_count", "Distinct tags.", lambda b: _distinct("tag", b)),
        count("topic_category_count", "Distinct categories.", lambda b: _distinct("category", b)),
        count(
            "topic_home_link_count",
            "Links to topics on the home page.",
            lambda b: len(_links_by_page(b)[0]),
        ),
        flag(
            "topic_has_index",
            "The home page links to a list of topics.",
            lambda b: bool(topic_indexes(b.home)),
        ),
        count("topic_page_count", "Topic pages that were fetched.", lambda b: len(b.topic_pages)),
        Column(
            "topic_page_mean_posts",
            float,
            "posts",
            "Mean number of posts that a topic page links to, outside its sidebars.",
            lambda b: mean(_filed_posts(page, b) for page in b.topic_pages),
        ),
    ),
)
