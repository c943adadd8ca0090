"""The words by which themes and plug-ins name the parts of a page, in classes and ids.

Two passes read them. landmarks.py finds the main text of any page, and the package article/ cuts
one post out of its page. Each constant is a regular expression of alternatives, for `name_pattern`.
"""

import re
from functools import lru_cache

CONTENT = (
    r"(?:entry|post|article|story|blog)[-_]*(?:content|body|text|entry)|e-content|markdown-body"
)
CONTENT_SELECTOR = ".entry-content, .post-content, .e-content, [itemprop~=articleBody]"
"""The CSS selector of those marks that are sure to hold a post's text and little else."""
CODE = r"highlight|codehilite|syntaxhighlighter|gutter"
COMMENTS = r"comments?(?:list|s?area|form)?|kommentare?|respond|disqus|replies"
NOTICES = r"cookies?-?(?:bar|banner|notice|consent|law)|consent|gdpr|cmplz"

HEADER = r"header|masthead|banner"
FOOTER = r"footer|copyright"
SIDEBAR = r"side-?bar"
MENUS = r"nav|navbar|navigation|navi|menu|breadcrumbs?"
# Hints may match within a word. They label a region, but take no text out of the main text.
HEADER_HINTS = r"header|masthead|(?<![a-z])(?:head|hd|top-?bar|logo)(?![a-z])"
FOOTER_HINTS = r"foot(?!note|ball)|(?<![a-z])(?:ft|colophon)(?![a-z])"
SIDEBAR_HINTS = r"side-?(?:bar|col|panel)|(?<![a-z])(?:aside|secondary|widget-area)"
MENU_HINTS = r"nav(?:i|bar|igation)?(?![a-z])|menu|breadcrumb"

OTHER_POSTS = r"related\w*|yarpp|crp|read-next|pagination|pager|paginator"
_SHARING = r"shar(?:e|ing|edaddy|iff)|social|sociable|addtoany|addthis"
_BYLINES = r"byline|postmeta(?:data)?|author(?:box|bio|info)?|bio|saboxplugin|abh|license"
_TAGS = r"tags|tagcloud"
_SIGN_UPS = r"newsletter|subscribe|modal|popup"
_ADS = r"ads?|adsbygoogle|adsense|advert\w*|outbrain|taboola"
_TOOLS = r"toc|table[-_]?of[-_]?contents?|copy-?(?:link|code|button|btn)"
FURNITURE = "|".join((OTHER_POSTS, _SHARING, _BYLINES, _TAGS, _SIGN_UPS, _ADS, _TOOLS))
"""What a theme puts around and among a post's paragraphs. It is never main text."""

PAGE_FURNITURE = r"widgets?|meta|metadata|caption|credits?|teaser"
"""No main text of a page, though a saved post keeps it: its author may have written it."""
POST_FURNITURE = (
    r"(?:shar(?:e|ing)|social)\w+|likes?|wpl|reactions?|recommended|trending|popular|read-?more"
    r"|also-?(?:read|like)|(?:post|entry|article)[-_]*(?:meta|info|tags?|footer|nav|date|actions)\w*"
    r"|posted(?![-_])|cat-links|reading-?time|copyright|navigation|breadcrumbs?"
    r"|subscription|signup|optin|mc4wp|a2a|cta|donate|reward|promo|paywall"
    r"|print-?friendly|(?:go|back|scroll)-?(?:to)?-?top"
)
"""Furniture within a post's body. Elsewhere these words may name a wrapper or a list of posts."""
WRITTEN = r"footnotes?|sidenote|caption|callout|admonition|embed|twitter-tweet|gallery"
"""Parts of a post by its author, whatever other names they have."""
FOR_SCREEN_READERS = r"sr-only|screen-reader-text|visually-?hidden|mathjax_preview"

LINKS_ELSEWHERE = (
    r"recommend\w*|popular|recent|trending|read-more|next|prev|previous"
    r"|(?:more|other|next|prev|previous|similar|latest|featured)[-_]*(?:posts?|articles?|stories)"
    r"|tagcloud|cloud|post-card|post-template|blogroll|dropdown|menu|widget_\w+"
)
"""Boxes whose titles, dates and authors are those of other posts."""
SITE_FRAME = r"(?<![\w-])widget(?![\w-])|site-(?:footer|header)|navbar|colophon"
"""What every page of a site has. Some themes put a post's date or author there."""

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Classes that describe a post or a state, such as `tag-cookies`, `has-sidebar` and `md:hidden`.
# To page builders, the post itself is a widget.
_DESCRIPTIVE = re.compile(
    r"(?<!\S)(?:(?:tag|category|has|no|with|is)-\S*|\S*-(?:open|closed)|\S*[:\[]\S*"
    r"|(?:elementor|so|hs_cos_wrapper_type)[-_]widget)"
)


@lru_cache(maxsize=4_096)
def plain_names(names: str) -> str:
    """Classes and ids in lower case (`postTitle` as `post-title`), less the descriptive ones."""
    return _DESCRIPTIVE.sub("", _CAMEL_HUMP.sub("-", names).lower())


def name_pattern(*words: str) -> re.Pattern[str]:
    """Finds any of these words in the result of `plain_names`, as a whole name or a part of one."""
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words)})(?![a-z])")
