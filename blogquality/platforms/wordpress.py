"""WordPress, self-hosted or at WordPress.com."""

import re

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.marks import Marks
from blogquality.extract.html.page import Page
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns
from blogquality.platforms.wordpress_api import COUNTING_API, POSTS_API, api_root
from blogquality.platforms.wordpress_comments import WORDPRESS_COMMENTS
from blogquality.platforms.wordpress_site import WordPressSite

_FEED_URL = re.compile(r"/feed(?:/(?:rss2?|atom|rdf))?/?(?:\?|$)|[?&]feed=")
_PAGED = re.compile(r"([?&]paged=)([0-9]{1,6})")


def _sitemap_urls(home: Page) -> list[str]:
    """They lie in the installation's folder, which the API's URL shows."""
    folders, root = [urls.folder_of(home.url), "/"], api_root(home)
    if root and urls.site_of(root) == urls.site_of(home.url):
        folders = [re.sub(r"(?:index\.php/)?wp-json/$", "", urls.path_of(root))]
    names = ["wp-sitemap.xml", "sitemap_index.xml", "sitemap.xml"]
    if "rest_route=" in root if root else home.has('link[rel=alternate][href*="?feed="]'):
        names = ["?sitemap=index", "sitemap.xml"]  # with plain permalinks
    return [urls.origin_of(home.url) + folder + name for folder in folders for name in names]


def _older_feed_url(feed: Feed) -> str | None:
    if not (_FEED_URL.search(feed.url) or "wordpress" in feed.generator.lower()):
        return None
    if _PAGED.search(feed.url):
        return _PAGED.sub(lambda match: f"{match[1]}{int(match[2]) + 1}", feed.url, count=1)
    return _feed_with(feed, "paged=2")


def _feed_with(feed: Feed, parameter: str) -> str:
    return f"{feed.url}{'&' if '?' in feed.url else '?'}{parameter}"


_WALLS = (
    ".jetpack-subscribe-paywall, .wp-block-premium-content-logged-out-view, "
    ".pmpro_content_message, .mepr-unauthorized-message, .rcp_restricted, .members-access-error, "
    ".wc-memberships-content-restricted-message, .leaky_paywall_message_wrap, "
    "#wpmem_restricted_msg, .swpm-post-not-logged-in-msg, .swpm-more-tag-not-logged-in, "
    ".ihc-locker-wrap, .memberful-global-marketing-content, .patreon-campaign-banner, "
    ".newspack-content-gate__gate"
)
"""Those of WordPress.com, and of the plug-ins for memberships."""
_MARKS = Marks(
    post_author=".wp-block-post-author__name:not(.wp-block-query *)",
    teaser=_WALLS,
    furniture=".sharedaddy, .wordads-ad-wrapper, #jp-post-flair",
    password_form="form.post-password-form, input[name=post_password]",
    comment_form="form#commentform",
    comment="li[id^=li-comment-]",
    comment_body="[id^=div-comment-]",
    emoji_classes="wp-smiley",
    post_classes="single-post",
    listing_classes="archive, category, tag, author, date, paged, search-results",
    other_classes="attachment, single-attachment, page-template, page-id-N",
    not_found_classes="error404",
)
_PATTERNS = Patterns(
    blog_host=r"wordpress\.com|home\.blog|wpcomstaging\.com|edublogs\.org|hypotheses\.org",
    install_folder="wp|wordpress",
    api_url=r"/wp-json/|rest_route=|/xmlrpc\.php",
    comments_feed_url="withcomments=",
    machinery_url=(
        r"/(?:wp-(?:admin|content|includes|json)|attachment)/|/(?:wp-[a-z-]+|xmlrpc)\.php"
        r"|[?&](?:attachment(?:_id)?|page_id|rest_route)="
    ),
    standing_name="sample-page",
    page_parameter="p|page_id|cat|tag|m|author",
    copy_name=r"comment-page-\d+",
    copy_parameter="replytocom|cpage|like_comment|_wpnonce|nb",
    period_url=(
        r"[?&](?:m=((?:19|20)\d\d)(?:(0[1-9]|1[0-2])([0-3]\d)?)?"
        r"|year=((?:19|20)\d\d)&monthnum=(0?[1-9]|1[0-2]))"
    ),
    archive_link=r"[?&]m=(?:19|20)\d\d(?:\d\d)?(?:&|$)",
    pager_prefix=r"query-(?:\d+-)?",
    topic_parameter="category_name",
    sign_in_name="wp-login",
    protected_label=(
        "Protected|Geschützt|Protégé|Protegido|Protetto|Beveiligd|Beschermd|Skyddad|Beskyttet"
        "|Zabezpieczon[ey]|Защищено|密码保护|受保护|受保護的內容|保護中|보호된 글"
    ),
    protected_excerpt="There is no excerpt because this is a protected post",
    sample_post=(
        "Welcome to (?:<[^<>]*>)?WordPress|Willkommen (?:bei|zur deutschen Version von) WordPress"
        "|欢迎使用 ?WordPress"
    ),
    greeting="WordPress|وردپرس",
    sample_phrase=(
        "just another wordpress|eine weitere wordpress|又一个 ?wordpress"
        "|mindblown: a blog about philosophy"
    ),
    shortcode=r"caption|gallery|embed|code|sourcecode|(?:vc|et_pb)_\w{1,30}",
)
WORDPRESS = Platform(
    name="wordpress",
    traces=("/wp-content/", "/wp-includes/"),
    feed="feed/",
    api=POSTS_API,
    counting_api=COUNTING_API,
    sitemap_urls=_sitemap_urls,
    topic_sitemap=(
        r"/wp-sitemap-(?:taxonomies-[\w-]+|users)-\d+\.xml$"
        r"|\?sitemap=(?:taxonomies|users)&"
    ),
    older_feed_url=_older_feed_url,
    oldest_feed_url=lambda feed: _feed_with(feed, "order=ASC"),
    has_attachment_pages=True,
    comments=WORDPRESS_COMMENTS,
    marks=_MARKS,
    patterns=_PATTERNS,
    structure=WordPressSite(),
    has_stale_comment_counts=True,
)
