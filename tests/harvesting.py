"""Generated blogs to harvest, and what a harvest reports of them."""

import json
from dataclasses import replace

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Endpoint
from blogquality.demo.writing import Habits, write_posts

from support import NOW

API = "/wp-json/wp/v2/posts"


def publish(site, engine="hugo", posts=35, without=(), extra=""):
    """Gives the posts by their addresses. `without` are parts of the paths to leave out."""
    written = write_posts("x", "en", NOW, Habits(posts=posts)) if type(posts) is int else posts
    blog = Publication(site.url, "A blog", "en", ENGINES[engine], written, extra_html=extra)
    site.pages = {k: v for k, v in blog.pages().items() if not any(part in k for part in without)}
    path = ENGINES[engine].post_path
    return {site.url + path.format(d=post.date, n=post.number): post for post in written}


def change_api(site, change):
    """`change` gets each post of WordPress's replies, with all its fields."""
    respond = site.pages[API].respond

    def changed(query):
        reply = respond({name: value for name, value in query.items() if name != "_fields"})
        for record in (records := json.loads(reply.body)):
            change(record)
        return replace(reply, body=json.dumps(records).encode())

    site.pages[API] = Endpoint.of(changed)


def counts(result, site):
    report = result.reports[site.url]
    return report["found"], report["saved"], report["failed"], report["certainty"]
