"""The blog's posts, from the sample of their pages."""

from collections.abc import Callable

from blogquality.extract import urls
from blogquality.extract.blog.blog import Blog, once_per_blog
from blogquality.extract.blog.posts import listed_posts
from blogquality.extract.html.page import Link, Page, inside, source_of
from blogquality.extract.html.zones import Zone
from blogquality.features.column import Column, Group, count, mean, ratio, share, spread
from blogquality.features.prose import Prose

_POST_IMAGES = inside(
    ("article", "main", "[class*=content]", "[class*=post]", "[class*=entry]"), "img:not(.avatar)"
)


@once_per_blog
def writing(blog: Blog) -> Prose:
    words = [word for post in blog.post_words for word in post]
    return Prose("\n".join(blog.post_texts), words, blog.language)


@once_per_blog
def cited(blog: Blog) -> list[Link]:
    """The links in the posts' own text."""
    own = {id(block) for blocks in blog.post_blocks for block in blocks}
    return [
        link
        for post in blog.posts
        for link in post.links
        if link.anchor.block < len(post.blocks) and id(post.blocks[link.anchor.block]) in own
    ]


def _per_post(name: str, unit: str, meaning: str, total: Callable[[Blog], int]) -> Column:
    return Column(name, float, unit, meaning, lambda b: ratio(total(b), len(b.posts)))


def _own_images(blog: Blog) -> int:
    """Images in the posts, less those that the theme puts on every one."""
    sources = [
        {source_of(node.attributes) for node in post.css(_POST_IMAGES)} for post in blog.posts
    ]
    shared = set.intersection(*sources) if len(sources) > 1 else set()
    return sum(len(found - shared) for found in sources)


def _has_code(page: Page) -> bool:
    return any(block.zone is Zone.CODE for block in page.blocks)


def _paragraphs(blog: Blog) -> list[int]:
    return [len(block.text) for blocks in blog.post_blocks for block in blocks if block.tag == "p"]


POSTS = Group(
    "Posts",
    "Of the newest few posts' pages. A post's text is its page's main text, less the blocks that "
    "all sampled posts share.",
    (
        count(
            "post_listed_count",
            "Posts that the home page links to.",
            lambda b: len(listed_posts(b.home)),
        ),
        count("post_sampled_count", "Post pages that were fetched.", lambda b: len(b.posts)),
        Column(
            "post_output_words",
            float,
            "words",
            "The feed's entries times the posts' mean length.",
            lambda b: (
                len(b.entries) * (mean(map(len, b.post_words)) or 0) if b.feed and b.posts else None
            ),
        ),
        *spread(
            "post_{}_words",
            "words",
            "length of the posts",
            lambda b: [len(w) for w in b.post_words],
        ),
        _per_post(
            "post_mean_bytes",
            "bytes",
            "Size of a post's page.",
            lambda b: sum(p.size for p in b.posts),
        ),
        share(
            "post_main_text_share",
            "The posts' text to all text on their pages.",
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
        _per_post("post_mean_images", "images", "Images per post.", _own_images),
        _per_post(
            "post_mean_outgoing_links",
            "links",
            "Links to other hosts per post.",
            lambda b: sum(not link.is_internal for link in cited(b)),
        ),
        _per_post(
            "post_mean_internal_links",
            "links",
            "Links to the blog's other pages per post.",
            lambda b: sum(k.is_internal and not k.anchor.href.startswith("#") for k in cited(b)),
        ),
        _per_post(
            "post_mean_cited_hosts",
            "hosts",
            "Distinct other hosts that the posts link to, per post.",
            lambda b: len({urls.site_of(link.url) for link in cited(b) if not link.is_internal}),
        ),
        share(
            "post_code_share", "Posts with a code listing.", lambda b: mean(map(_has_code, b.posts))
        ),
        Column(
            "post_mean_sentence_words",
            float,
            "words",
            "Mean sentence length.",
            lambda b: writing(b).sentence_words,
        ),
        Column(
            "post_mean_word_chars",
            float,
            "characters",
            "Mean word length.",
            lambda b: writing(b).word_chars,
        ),
        Column(
            "post_readability_lix",
            float,
            "LIX",
            "As `text_readability_lix`.",
            lambda b: writing(b).lix,
        ),
        share(
            "post_stopword_share",
            "Stopwords of `language` to words.",
            lambda b: writing(b).stopword_share,
        ),
        share(
            "post_word_variety", "Distinct words in each 100 words.", lambda b: writing(b).variety
        ),
        share(
            "post_question_share", "Sentences that ask.", lambda b: writing(b).mark_share("?؟？")
        ),
        share(
            "post_exclamation_share",
            "Sentences that exclaim.",
            lambda b: writing(b).mark_share("!！"),
        ),
    ),
)
