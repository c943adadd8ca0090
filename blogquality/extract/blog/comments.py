"""Comments as pages show them: the system in use, counts beside posts, and the threads."""

import re

from blogquality.extract.html.page import Page
from blogquality.extract.text.words import squeeze

# What each service's embed leaves in a page. Bare names would match themes' unused settings.
_SYSTEMS = (
    ("giscus", ("giscus.app/client.js",)),
    ("utterances", ("utteranc.es/client.js",)),
    ("gitalk", ("new Gitalk(", 'id="gitalk-container"')),
    ("gitment", ("new Gitment(",)),
    ("valine", ("new Valine(", 'id="vcomments"', "Valine.min.js")),
    ("waline", ("Waline.init(", "@waline/client", "new Waline(")),
    ("twikoo", ("twikoo.init(",)),
    ("artalk", ("Artalk.init(",)),
    ("disqus", ("disqus.com/embed.js", "disqus.com/count.js", 'id="disqus_thread"')),
    ("commento", ("/commento.js", "/comentario.js")),
    ("isso", ("data-isso",)),
    ("remark42", ("remark_config",)),
    ("cusdis", ("cusdis_thread",)),
    ("hyvor", ("talk.hyvor.com",)),
    ("livere", ("cdn-city.livere.com",)),
    ("changyan", ("changyan.sohu.com",)),
    ("duoshuo", ('class="ds-thread"',)),
    ("facebook", ('class="fb-comments"',)),
    ("intensedebate", ("intensedebate.com/js",)),
)
SERVICES = tuple(name for name, _ in _SYSTEMS)
# One element for each comment; the first selector that matches anything is used.
_THREADS = (
    "li.comment, li[id^=li-comment-]",
    "[id^=div-comment-], dd.comment-body",
    "[itemprop=comment], .p-comment, .u-comment",
    ":is(.commentlist, .comment-list) > li:not(.pingback, .trackback)",
    ":is(article, div).comment[id^=comment-], div.comment[id^=c]:has(.comment-body)",
)
_AUTHORS = (".fn", "[itemprop=author], .p-author", ".comment-author", "cite")
_MAX_THREAD = 20_000
_FORM = (
    "form#commentform, form[action*=comment i], textarea[name*=comment i], #comment-editor,"
    " a[href*='blogger.com/comment']"
)
_COUNT = re.compile(
    r"(\d{1,6})\s*(?:条|個|个|件の)?\s*(?:comment|kommentar|comentari|comentári|komentar|reacti"
    r"|response|repl[yi]|antwort|коммент|отзыв|نظر|دیدگاه|评论|評論|コメント)"
    r"|(?:comment|kommentar|comentari|коммент|评论|نظر)\w*\s*[(:（]\s*(\d{1,6})|^\W*(\d{1,6})\W*$",
    re.I,
)
_NONE = re.compile(r"\b(?:no|keine?|leave|add|sin|nessun|нет|بدون)\b|hinterlass|schreib|暂无", re.I)
_ONE = re.compile(r"\b(?:one|ein|eine|un|один|یک)\b", re.I)
_TO_COMMENTS = re.compile(r"#(?:comments?|respond|comment-form|kommentare)$|blogger\.com/comment")


def comment_system(pages: list[Page]) -> str | None:
    """A service's name, `native` for the engine's own, or None if the pages show none."""
    for name, traces in _SYSTEMS:
        if any(trace in page.html for page in pages for trace in traces):
            return name
    if any(
        page.has(_FORM) or any(map(page.has, _THREADS)) or listed_comment_counts(page)
        for page in pages
    ):
        return "native"
    return None


def commenters(page: Page) -> list[str]:
    """The author of each comment on a post's page; an empty string where none is named."""
    for selector in _THREADS:
        if nodes := page.css(selector)[:_MAX_THREAD]:
            authors = (next(filter(None, map(node.css_first, _AUTHORS)), None) for node in nodes)
            return [squeeze(author.text())[:100] if author else "" for author in authors]
    return []


def listed_comment_counts(page: Page) -> list[int]:
    """The numbers in links such as "3 comments" and "Keine Kommentare", one for each post."""
    counts: dict[str, int] = {}
    for anchor in page.outline.anchors:
        if not _TO_COMMENTS.search(anchor.href):
            continue
        post = anchor.href.partition("#")[0]
        if found := _COUNT.search(anchor.label):
            counts[post] = int(found[1] or found[2] or found[3])
        elif _NONE.search(anchor.label) or (anchor.href.endswith("#respond") and anchor.label):
            counts.setdefault(post, 0)
        elif _ONE.search(anchor.label):
            counts[post] = 1
    return list(counts.values())
