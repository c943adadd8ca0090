"""Static site generators. They have no API, and their themes share little markup."""

from blogquality.platforms.base import Platform
from blogquality.platforms.nikola import NIKOLA

OCTOPRESS = Platform(name="octopress", traces=("octopress.org", "/octopress.js"))
HEXO = Platform(name="hexo", traces=("//hexo.io",), feed="atom.xml")
HUGO = Platform(name="hugo", traces=("//gohugo.io",), feed="index.xml")
PELICAN = Platform(
    name="pelican", traces=("getpelican.com", "/feeds/all.atom.xml"), feed="feeds/all.atom.xml"
)
JEKYLL = Platform(name="jekyll", traces=("jekyllrb.com",), feed="feed.xml")
ZOLA = Platform(name="zola", traces=("getzola.org",), feed="atom.xml")
HAKYLL = Platform(name="hakyll", traces=("jaspervdj.be/hakyll",))
ASTRO = Platform(name="astro", feed="rss.xml", sitemaps=("sitemap-index.xml", "sitemap.xml"))
GATSBY = Platform(name="gatsby", feed="rss.xml", sitemaps=("sitemap-index.xml", "sitemap.xml"))

GENERATORS = (OCTOPRESS, HEXO, HUGO, PELICAN, JEKYLL, ZOLA, HAKYLL, ASTRO, GATSBY, NIKOLA)
