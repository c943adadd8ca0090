"""What is read of a blog: the structure of its whole posts, the wording of some, and titles."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.blog.placeholder_posts import is_placeholder_description, is_placeholder_text
from blogquality.extract import urls
from blogquality.extract.html.zones import Block
from blogquality.extract.text.language import detect_language
from blogquality.extract.text.lengths import word_count
from blogquality.extract.text.stems import stems_of
from blogquality.extract.text.words import words
from blogquality.features.writing.forms import WholePost
from blogquality.features.writing.phrases import phrases_in, plain
from blogquality.features.writing.whole_posts import entry_key, own_entries, prose_of, whole_posts
from blogquality.posts.entries import listed_posts
from blogquality.utils.caching import cached_property

_EXCERPTS, _TITLES = 10, 40
_CHARS, _END_CHARS = 3_000, 1_000
_TOTAL_CHARS = 30_000
"""Wording is costly to read, so no further post is read once those before have so much."""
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
    """False for a summary or a teaser."""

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
    """Those whose wording is read. Summaries and teasers are among them, for their subjects."""
    titles: list[str]
    tags: list[str]
    about: str
    """The blog's name and description."""
    language: str | None
    footer: str = ""
    """The end of the home page's text."""
    whole_posts: list[WholePost] = field(default_factory=list)
    """All whose whole text the visit has."""

    @cached_property
    def whole(self) -> "WritingSample":
        """The sample without its summaries and teasers, which do not show a writer's voice."""
        return replace(self, posts=[post for post in self.posts if post.is_whole])

    @cached_property
    def form(self) -> str | None:
        """The commonest form of its posts."""
        forms = Counter(post.form for post in self.whole_posts)
        return forms.most_common(1)[0][0] if forms else None

    @cached_property
    def word_count(self) -> int:
        return sum(word_count(post.words, post.language) for post in self.posts)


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
    entries = own_entries(blog)[:_TITLES]
    return WritingSample(
        posts=list(_read_closely(blog)),
        titles=[k.title for k in entries if k.title] or _listed_titles(blog),
        tags=[name for entry in entries for name in entry.categories[:10]],
        about=f"{blog.home.title or ''}\n{description_of(blog) or ''}"[:600],
        language=blog.language,
        footer=blog.home.text[-400:],
        whole_posts=list(whole_posts(blog).values()),
    )


def _read_closely(blog: Blog) -> Iterator[ReadPost]:
    whole = whole_posts(blog)
    parts = {
        urls.identity(page.url): (page.title or "", blocks)
        for page, blocks in zip(blog.posts, blog.post_blocks, strict=True)
        if blocks
    }
    parts |= {entry_key(k, blog): (k.title, prose_of(k)) for k in own_entries(blog)[:_EXCERPTS]}
    texts = [(post.title, post.blocks, True) for post in whole.values()]
    texts += [(title, blocks, False) for key, (title, blocks) in parts.items() if key not in whole]
    chars = 0
    for title, blocks, is_whole in texts:
        post = _post(title, blocks, blog, is_whole)
        if post.chars >= _LEAST_CHARS and not is_placeholder_text(post.text):
            yield post
            if (chars := chars + len(post.text)) >= _TOTAL_CHARS:
                return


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
