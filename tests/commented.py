"""A blog of three posts: one without comments, one with a thread, and a teaser."""

import json

from support import HOME, html, imported

TEXT = "The {} by the north wall has grown all through the wet spring, and nobody minds. " * 6
HOSTILE = "&lt;script&gt;alert(1)&lt;/script&gt; {{ site.secret }}"


def _comment(n, author, text, replies=""):
    return f"""<li id="comment-{n}" class="comment"><article class="comment-body">
    <div class="comment-author"><b class="fn">{author}</b></div>
    <time datetime="2025-05-1{n}T10:00:00+00:00">May 1{n}, 2025</time>
    <div class="comment-content"><p>{text}</p></div></article>
    <ol class="children">{replies}</ol></li>"""


def _page(title, day, authors, within="", after="", **facts):
    facts |= {"@type": "BlogPosting", "datePublished": f"2025-05-0{day}T12:00:00Z"}
    facts |= {"author": [{"@type": "Person", "name": name} for name in authors]}
    return html(
        f"""<article><h1>{title}</h1><div class="entry-content">
        <p>{TEXT.replace("{}", title.lower())}</p>{within}</div></article>{after}""",
        f'<title>{title}</title><script type="application/ld+json">{json.dumps(facts)}</script>',
    )


def commented_blog(out):
    """Imports it, and gives its pages."""
    thread = _comment(1, "Cy", "So soft.", _comment(3, "Ann Moss", "It is."))
    thread += _comment(2, "&lt;i&gt;Di", HOSTILE)
    thread = f'<div id="comments"><ol class="comment-list">{thread}</ol></div>'
    form = """<div id="respond"><form id="commentform" action="/wp-comments-post.php">
    <textarea name="comment"></textarea></form></div>"""
    gate = '<aside class="gh-post-upgrade-cta"><h2>This post is for subscribers only</h2></aside>'
    pages = {
        f"{HOME}2025/05/lichen/": _page("Lichen", 1, ["Ann Moss"], after=form),
        f"{HOME}2025/05/moss/": _page("Soft moss", 2, ["Ann Moss", "Bo Fern"], after=thread + form),
        f"{HOME}2025/05/ivy/": _page("Ivy", 3, ["Bo Fern"], gate, isAccessibleForFree=False),
    }
    imported(out, pages)
    return pages
