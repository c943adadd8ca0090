"""Generated blogs to harvest, and what a harvest reports of them."""

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.writing import Habits, write_posts

from support import NOW


def publish(site, engine="hugo", posts=35, without=(), extra=""):
    """Gives the posts by their addresses. `without` are parts of the paths to leave out."""
    written = write_posts("x", "en", NOW, Habits(posts=posts)) if type(posts) is int else posts
    blog = Publication(site.url, "A blog", "en", ENGINES[engine], written, extra_html=extra)
    site.pages = {k: v for k, v in blog.pages().items() if not any(part in k for part in without)}
    path = ENGINES[engine].post_path
    return {site.url + path.format(d=post.date, n=post.number): post for post in written}


def counts(result, site):
    report = result.reports[site.url]
    return report["found"], report["saved"], report["failed"], report["certainty"]
