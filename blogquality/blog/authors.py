"""Who writes a blog, by the bylines of its feed's entries and of its sampled posts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from blogquality.blog.blog import Blog
from blogquality.extract.article.author import declared_authors, plain_name
from blogquality.extract.article.elements import key_of
from blogquality.extract.article.linked_data import LinkedData
from blogquality.extract.article.title import site_names
from blogquality.extract.text.names import is_full_name, is_same_person, split_names
from blogquality.utils.messages import clipped, counted

_ACCOUNT = re.compile(
    r"(?:(?:site|blog|wp)\W?)?admin\w{0,9}|root|user|web ?master|editor|администратор|админ|管理员"
    r"|مدیر(?: سایت)?"
    r"|.*(?:\b(?:team|staff|editors|editorial|redaktion|rédaction|редакция)|团队|编辑部)",
    re.I,
)
"""Names that stand for the site, and for no further person."""
_MARKDOWN_LINK = re.compile(r"\[([^][]*)\]\([^()]*\)")
_MAIL_HOST = re.compile(r"(?<=\w)@[\w.-]+")
_MAX_SPELLINGS = 200


def authors_of(blog: Blog) -> list[str] | None:
    """A line for each author, with the name and where it stands; None if nobody is named.

    A feed and a page often call one person by two names, such as a login and the full name. So the
    two are counted apart, and the one with more people is taken. If no post is signed, the author
    that the feed or the home page declares for the whole blog counts.
    """
    data = LinkedData(blog.home)
    sites = site_names(blog.home, data) | {key_of(blog.feed.title if blog.feed else "")}
    sources = {"feed": [entry.authors for entry in blog.post_entries], "sample": blog.post_authors}
    people = {source: _people(bylines, sites) for source, bylines in sources.items()}
    if people[best := max(people, key=lambda source: len(people[source]))]:
        posts = f"{counted(len(sources[best]), 'post')} in the {best}"
        return [f"{clipped(k, 60)} signs {n} of {posts}" for k, n in people[best].most_common()]
    of_feed = split_names(blog.feed.author[:1_000]) if blog.feed else []
    for names, source in ((of_feed, "feed"), (declared_authors(blog.home, data), "home page")):
        if owners := _people([names], sites):
            return [f"the {source} names {clipped(name, 60)}" for name in owners]
    return None


def _people(bylines: Iterable[Sequence[str]], sites: set[str]) -> Counter[str]:
    """The number of bylines for each person, under the commonest spelling.

    An account such as "admin" counts only where nobody else signs. So does the site's name, unless
    it shares a byline: then the blog is named after one of its authors.
    """
    spellings, co_authors = Counter[str](), set[str]()
    for byline, posts in Counter(map(tuple, bylines)).items():
        names = set(filter(None, map(_bare_name, byline)))
        spellings.update(dict.fromkeys(sorted(names), posts))
        co_authors |= names if len(names) > 1 else set()
    common = [name for name, _ in spellings.most_common(_MAX_SPELLINGS)]
    own = [k for k in common if not _ACCOUNT.fullmatch(k)]
    own = [k for k in own if key_of(k) not in sites or k in co_authors] or own[:1] or common[:1]
    # The fullest spellings come first, so that "Ada" cannot join Ada Marsh to Ada Stone.
    groups: dict[str, list[str]] = {}
    for name in sorted(own, key=len, reverse=True):
        fullest = next((known for known in groups if is_same_person(known, name)), name)
        groups.setdefault(fullest, []).append(name)
    return Counter(
        {
            max(group, key=spellings.__getitem__): sum(spellings[name] for name in group)
            for group in groups.values()
        }
    )


def _bare_name(written: str) -> str:
    """A name without a link, a mail host or an affiliation; empty if it names nobody."""
    text = _MAIL_HOST.sub("", _MARKDOWN_LINK.sub(r"\1", written[:500]))
    first = text.partition(", ")[0]
    name = plain_name(first if is_full_name(first) else text)
    return "" if key_of(name) == "noreply" else name
