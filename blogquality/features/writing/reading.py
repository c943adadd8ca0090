"""The part of a blog's writing that is read closely: a dozen posts, and the titles of more."""

from collections import Counter
from dataclasses import dataclass

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.blog.placeholder_posts import (
    is_placeholder_description,
    is_placeholder_post,
    is_placeholder_text,
)
from blogquality.extract import urls
from blogquality.extract.html.zones import Block, Zone
from blogquality.extract.text.language import detect_language
from blogquality.extract.text.stems import stems_of
from blogquality.extract.text.words import words
from blogquality.features.writing.phrases import phrases_in, plain
from blogquality.posts.entries import listed_posts
from blogquality.utils.caching import cached_property

_POSTS, _TITLES = 10, 40
_CHARS, _END_CHARS = 3_000, 1_000
_LEAST_CHARS = 60
_HEADINGS = ("h1", "h2", "h3", "h4")


@dataclass
class ReadPost:
    """One post's prose: of a long one, its start and its end."""

    title: str
    text: str
    headings: list[str]
    language: str | None
    chars: int
    """Of all its prose."""
    is_whole: bool
    """False if it may be a feed's excerpt."""

    def __post_init__(self) -> None:
        self._phrases: dict[str, list[str] | None] = {}

    def phrases(self, kind: str) -> list[str] | None:
        """Those of a kind that it has. None if none is known in its language."""
        if kind not in self._phrases:
            self._phrases[kind] = phrases_in(self.plain, kind, self.language)
        return self._phrases[kind]

    @cached_property
    def plain(self) -> str:
        return plain(self.text)

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def stems(self) -> Counter[str]:
        """How often each content word occurs."""
        return Counter(stems_of(self.words, self.language))


@dataclass
class WritingSample:
    """What is read of one blog. Engines' sample posts are left out."""

    posts: list[ReadPost]
    titles: list[str]
    tags: list[str]
    about: str
    """The blog's name and description."""
    language: str | None
    footer: str = ""
    """The end of the home page's text."""

    @cached_property
    def word_count(self) -> int:
        return sum(len(post.words) for post in self.posts)


def description_of(blog: Blog) -> str | None:
    """The blog's own line about itself, unless that is an engine's."""
    name = (blog.home.title or "").casefold()
    said = [blog.home.meta("description"), blog.home.meta("og:description")]
    for text in filter(None, [*said, blog.feed.description if blog.feed else None]):
        is_title = text.casefold() == name or (text.casefold() in name and len(text) < 20)
        if not (is_title or is_placeholder_description(text) or _is_from_a_post(text, blog)):
            return text if len(text) <= 300 else text[:299].rpartition(" ")[0] + "…"
    return None


def _is_from_a_post(text: str, blog: Blog) -> bool:
    return len(text) > 60 and any(text[:40] in k.text[:400] for k in blog.entries[:3])


@once_per_blog
def reading_of(blog: Blog) -> WritingSample:
    entries = [k for k in blog.post_entries[:_TITLES] if not is_placeholder_post(k.title, k.html)]
    titles = {blog.key_of(entry): entry.title for entry in entries}
    posts = {}
    for page, blocks in zip(blog.posts, blog.post_blocks, strict=True):
        key = urls.identity(page.url)
        posts[key] = _post(titles.get(key) or page.title or "", blocks, blog, True)
    for entry in entries[:_POSTS]:
        key = blog.key_of(entry) or entry.title
        if key not in posts or posts[key].chars < len(entry.text) / 2:
            blocks = [block for block in entry.outline.blocks if block.zone is not Zone.CODE]
            posts[key] = _post(entry.title, blocks, blog, len(entry.text) > _CHARS / 2)
    return WritingSample(
        posts=[
            k for k in posts.values() if k.chars >= _LEAST_CHARS and not is_placeholder_text(k.text)
        ],
        titles=[k.title for k in entries if k.title] or _listed_titles(blog),
        tags=[name for entry in entries for name in entry.categories[:10]],
        about=f"{blog.home.title or ''}\n{description_of(blog) or ''}"[:600],
        language=blog.language,
        footer=blog.home.text[-400:],
    )


def _post(title: str, blocks: list[Block], blog: Blog, is_whole: bool) -> ReadPost:
    whole = "\n".join(block.text for block in blocks)
    text = (
        whole if len(whole) <= _CHARS else f"{whole[: _CHARS - _END_CHARS]}\n{whole[-_END_CHARS:]}"
    )
    headings = [block.text[:100] for block in blocks[:500] if block.tag in _HEADINGS]
    language = detect_language(text, blog.language, 300) if len(text) > 200 else None
    return ReadPost(title[:300], text, headings, language or blog.language, len(whole), is_whole)


def _listed_titles(blog: Blog) -> list[str]:
    listed, labels = set(listed_posts(blog.home)), dict[str, str]()
    for link in blog.home.links:
        if link.url in listed and len(link.label) > len(labels.get(link.url, "")):
            labels[link.url] = link.label[:300]
    return list(labels.values())[:_TITLES]
