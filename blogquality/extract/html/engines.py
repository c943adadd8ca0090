"""Name the software that made a page."""

import re

from blogquality.extract.html.page import Page

_KNOWN = re.compile(
    r"wordpress|blogger|hugo|hexo|jekyll|pelican|ghost|octopress|zola|eleventy|gatsby|astro|publii"
    r"|mkdocs|docusaurus|hakyll|nikola|drupal|joomla|typo3|serendipity|typecho|textpattern|wix"
    r"|squarespace|substack|tumblr|typepad|movable type|livejournal|quarto|vuepress|dotclear"
)
ENGINES = tuple(sorted(_KNOWN.pattern.split("|")))
_TRACES = (
    ("wordpress", ("/wp-content/", "/wp-includes/")),
    ("blogger", ("blogger.com/static/", "blogger.com/feeds/")),
    ("octopress", ("octopress.org", "/octopress.js")),
    ("hexo", ("//hexo.io",)),
    ("hugo", ("//gohugo.io",)),
    ("pelican", ("getpelican.com", "/feeds/all.atom.xml")),
    ("jekyll", ("jekyllrb.com",)),
    ("zola", ("getzola.org",)),
    ("hakyll", ("jaspervdj.be/hakyll",)),
    ("substack", ("substackcdn.com",)),
    ("tumblr", ("assets.tumblr.com",)),
    ("squarespace", ("static1.squarespace.com",)),
)


def engine_of(page: Page, feed_generator: str = "") -> str | None:
    """The lower-case name of a page's engine, by its generator tag, the feed's, or its URLs."""
    nodes = page.css('meta[name="generator" i]')
    claims = [(node.attributes.get("content") or "").lower() for node in nodes]
    for claim in (*claims, feed_generator.lower()):
        if known := _KNOWN.search(claim):
            return known[0]
    for name, traces in _TRACES:
        if any(trace in page.html for trace in traces):
            return name
    first_word = re.search(r"[^\W\d_][\w.]{1,30}", claims[0]) if claims else None
    return first_word[0] if first_word else None
