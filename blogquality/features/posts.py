"""Columns on the blog's posts, measured on the pages that were sampled."""

import re
from collections.abc import Callable

from blogquality.blog.authors import authors_of
from blogquality.blog.blog import Blog, once_per_blog
from blogquality.extract import urls
from blogquality.extract.html.page import Link, Page, inside, source_of
from blogquality.extract.html.zones import Zone
from blogquality.features.column import Column, Group, count, mean, ratio, share, summary_statistics
from blogquality.features.evidence import evidence_column
from blogquality.features.prose import Prose
from blogquality.posts.entries import listed_posts
from blogquality.posts.url_kinds import is_file

_POST_IMAGES = inside(
    ("article", "main", "[class*=content]", "[class*=post]", "[class*=entry]"), "img:not(.avatar)"
)
FORMULA_IMAGE = re.compile(r"\b(?:latex|mathtex|mimetex|codecogs)\b|/math/|/equation\?", re.I)
"""In the URL or the markup of an image that is only a typeset formula."""


@once_per_blog
def post_prose(blog: Blog) -> Prose:
    """The sampled posts' own texts, taken as one."""
    words = [word for post in blog.post_words for word in post]
    return Prose("\n".join(blog.post_texts), words, blog.language)


@once_per_blog
def links_by_post(blog: Blog) -> list[list[Link]]:
    """The links in each post's own text."""
    own = {id(block) for blocks in blog.post_blocks for block in blocks}
    return [
        [
            link
            for link in post.links
            if link.anchor.block < len(post.blocks) and id(post.blocks[link.anchor.block]) in own
        ]
        for post in blog.posts
    ]


def _links(blog: Blog) -> list[Link]:
    return [link for links in links_by_post(blog) for link in links]


def _per_post(name: str, unit: str, meaning: str, total: Callable[[Blog], int]) -> Column:
    return Column(name, float, unit, meaning, lambda b: ratio(total(b), len(b.posts)))


@once_per_blog
def images_by_post(blog: Blog) -> list[int]:
    """How many images each post has, less formulas and those that the theme puts on every one."""
    sources = list(map(_own_images, blog.posts))
    shared = set.intersection(*sources) if len(sources) > 1 else set()
    return [len(found - shared) for found in sources]


def _own_images(post: Page) -> set[str]:
    """An image in a link to another page of the blog is that page's thumbnail."""
    found = {source_of(node.attributes) for node in post.css(_POST_IMAGES)}
    to_others = {
        link.anchor.href
        for link in post.links
        if link.anchor.has_image and link.is_internal and _is_other_page(link.url, post)
    }
    for node in post.css("a[href]") if to_others else ():
        if (node.attributes["href"] or "").strip() in to_others:
            found -= {source_of(image.attributes) for image in node.css("img")}
    return {source for source in found if not FORMULA_IMAGE.search(source[:300])}


def _is_other_page(url: str, post: Page) -> bool:
    """Neither a file, nor an attachment's page below the post."""
    is_attachment = urls.identity(url).startswith(urls.identity(post.url)) or "attachment" in url
    return not (is_attachment or is_file(url))


def _has_code(page: Page) -> bool:
    return any(block.zone is Zone.CODE for block in page.blocks)


def _paragraphs(blog: Blog) -> list[int]:
    return [len(block.text) for blocks in blog.post_blocks for block in blocks if block.tag == "p"]


POSTS = Group(
    "Posts",
    "Measured on the sampled posts: the pages of the newest few posts, three by "
    "default. A post's text is its page's main text, without the blocks that all "
    "sampled posts share.",
    (
        count(
            "post_listed_count",
            "Posts that the home page links to.",
            lambda b: len(listed_posts(b.home)),
        ),
        count("post_sampled_count", "Post pages that were fetched.", lambda b: len(b.posts)),
        evidence_column(
            "post_author_count",
            "People who sign the posts, on their pages or in the feed. Spellings of one name count "
            'once, and "admin" or the site\'s name only if nobody else signs.',
            authors_of,
        ),
        Column(
            "post_output_words",
            float,
            "words",
            "An estimate of the words in all of the feed's posts: `feed_entry_count` times the "
            "sampled posts' mean length.",
            lambda b: (
                len(b.entries) * (mean(map(len, b.post_words)) or 0) if b.feed and b.posts else None
            ),
        ),
        *summary_statistics(
            "post_{}_words",
            "words",
            "length of the posts",
            lambda b: [len(w) for w in b.post_words],
        ),
        _per_post(
            "post_mean_bytes",
            "bytes",
            "Mean size of a post's page.",
            lambda b: sum(p.size for p in b.posts),
        ),
        share(
            "post_main_text_share",
            "Share of the characters on the posts' pages that are the posts' own text.",
            lambda b: ratio(
                sum(len(k.text) for p in b.post_blocks for k in p),
                sum(len(p.text) for p in b.posts),
            ),
        ),
        _per_post(
            "post_mean_paragraphs",
            "paragraphs",
            "Paragraphs per post.",
            lambda b: len(_paragraphs(b)),
        ),
        Column(
            "post_mean_paragraph_chars",
            float,
            "characters",
            "Mean paragraph length.",
            lambda b: mean(_paragraphs(b)),
        ),
        _per_post(
            "post_mean_headings",
            "headings",
            "Subheadings per post.",
            lambda b: sum(k.tag in ("h2", "h3", "h4") for blocks in b.post_blocks for k in blocks),
        ),
        _per_post(
            "post_mean_images", "images", "Images per post.", lambda b: sum(images_by_post(b))
        ),
        _per_post(
            "post_mean_outgoing_links",
            "links",
            "Links to other hosts per post.",
            lambda b: sum(not link.is_internal for link in _links(b)),
        ),
        _per_post(
            "post_mean_internal_links",
            "links",
            "Links to the blog's other pages per post.",
            lambda b: sum(k.is_internal and not k.anchor.href.startswith("#") for k in _links(b)),
        ),
        _per_post(
            "post_mean_cited_hosts",
            "hosts",
            "Distinct other hosts that the posts link to, per post.",
            lambda b: len({urls.site_of(link.url) for link in _links(b) if not link.is_internal}),
        ),
        share(
            "post_code_share",
            "Share of the sampled posts that have a code listing.",
            lambda b: mean(map(_has_code, b.posts)),
        ),
        Column(
            "post_mean_sentence_words",
            float,
            "words",
            "Mean sentence length in the posts.",
            lambda b: post_prose(b).sentence_words,
        ),
        Column(
            "post_mean_word_chars",
            float,
            "characters",
            "Mean word length in the posts.",
            lambda b: post_prose(b).word_chars,
        ),
        Column(
            "post_readability_lix",
            float,
            "LIX",
            "Readability of the posts by the LIX index: 30 is easy, 55 hard. Needs 30 words and "
            "a script with spaces.",
            lambda b: post_prose(b).lix,
        ),
        share(
            "post_stopword_share",
            "Share of the posts' words that are stopwords in the blog's language.",
            lambda b: post_prose(b).stopword_share,
        ),
        share(
            "post_word_variety",
            "Mean share of distinct words in each stretch of 100 words.",
            lambda b: post_prose(b).variety,
        ),
        share(
            "post_question_share",
            "Share of the posts' sentence-ending marks that are question marks.",
            lambda b: post_prose(b).mark_share("?؟？"),
        ),
        share(
            "post_exclamation_share",
            "Share of the posts' sentence-ending marks that are exclamation marks.",
            lambda b: post_prose(b).mark_share("!！"),
        ),
    ),
)
