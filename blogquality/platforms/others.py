"""Engines and hosts of which too little is known to fill a module."""

import re

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

_NAMES = (
    "docusaurus, eleventy, joomla, mkdocs, movable type, publii, quarto, "
    "textpattern, typecho, typo3, vuepress"
)
_SITEMAPS = ("sitemap-index.xml", "sitemap.xml")
_WITHOUT_REWRITING = Patterns(path_in_query=r"/(?:index\.php)?\?/?(?=[^=&]*/[^=&]*$)")
OTHERS = (
    Platform("zola", traces=("getzola.org",), feed="atom.xml"),
    Platform("hakyll", traces=("jaspervdj.be/hakyll",)),
    Platform("astro", feed="rss.xml", sitemaps=_SITEMAPS),
    Platform("gatsby", feed="rss.xml", sitemaps=_SITEMAPS),
    Platform(
        "drupal",
        marks=Marks(possible_comment="a[id^=comment-] + .comment", comment_author=".username"),
    ),
    Platform("dotclear", patterns=_WITHOUT_REWRITING),
    Platform("serendipity", patterns=_WITHOUT_REWRITING),
    *map(Platform, _NAMES.split(", ")),
)

_HOSTS = (
    "insanejournal.com weebly.com jimdo.com jimdofree.com jimdosite.com webnode.page "
    "godaddysites.com mataroa.blog neocities.org nekoweb.org "
    "posthaven.com svbtle.com blot.im pika.page prose.sh weblog.lol omg.lol "
    "leaflet.pub superblog.click over-blog.com over-blog.fr over-blog.net canalblog.com "
    "hautetfort.com eklablog.com unblog.fr blogger.de twoday.net blogsport.de myblog.de blogg.se "
    "blogg.no blog.hu altervista.org blogs.sapo.pt blogia.com noblogs.org diary.ru ucoz.ru "
    "blogfa.com blog.ir persianblog.ir blogsky.com mihanblog.com rozblog.com parsiblog.com "
    "loxblog.com tistory.com egloos.com postype.com fc2.com fc2.net web.fc2.com "
    "seesaa.net exblog.jp jugem.jp blog.jp livedoor.blog cocolog-nifty.com "
    "blog.ss-blog.jp lofter.com blog.163.com blog.sohu.com blog.caixin.com blogbus.com pixnet.net "
    "mystrikingly.com zhubai.love xlog.app"
).split()
UNRECOGNISED = Platform(
    name="",
    marks=Marks(password_form="#staticrypt-form, input[name=protectPassword]"),
    patterns=Patterns(blog_host="|".join((r"blog\d*\.fc2\.com", *map(re.escape, _HOSTS)))),
)
"""The marks and hosts of software that a page is never said to be made by."""
