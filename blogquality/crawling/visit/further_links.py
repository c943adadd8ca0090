"""The pages that a visit reads only for discovery: blogrolls, OPML files, Members and About."""

from collections import deque
from functools import partial

from blogquality.blog.blogroll import opml_links, sites_in_opml
from blogquality.blog.link_pages import LinkPage, link_pages
from blogquality.blog.links import Citation, LinkKind, citations_of_page
from blogquality.crawling.visit.responses import Document, says_stop
from blogquality.crawling.visit.session import Session
from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.posts.page_kinds import says_not_found

_MAX_REQUESTS = 4


async def further_citations(session: Session, home: Page, last: LinkPage) -> list[Citation]:
    """The links on the site's pages of the kinds up to `last`, and in its OPML blogrolls.

    The requests come on top of the visit's own, and a failure costs only that page.
    """

    def candidates() -> tuple[list[str], list[str]]:
        return opml_links(home), link_pages(home, last)

    files, pages = await session.compute(candidates, home.size)
    home.release_tree()
    waiting, found = deque([*files[:1], *pages]), list[Citation]()
    if not waiting or any(map(says_stop, session.failures.values())):
        return []
    requester, failures = session.requester, dict(session.failures)
    unspent = requester.unspent
    await requester.allow(_MAX_REQUESTS)
    for _ in range(_MAX_REQUESTS):
        if not waiting:
            break
        url = waiting.popleft()
        try:
            # A feed reader may publish the OPML file on its own host.
            document = await session.get(url, "links", within=None if url in files else home.url)
            read = partial(_read, session, document)
            citations, named = await session.compute(read, document.size)
        except Refusal as refusal:
            if says_stop(refusal):
                break
            continue
        found += citations
        if named and not files:
            files = named
            waiting.appendleft(named[0])
    session.failures = failures  # these pages make no row partial, and no rejection temporary
    if requester.grant is None:
        requester.budget = requester.spent + unspent
    return [each for each in found if urls.site_of(each.url) != urls.site_of(home.url)]


def _read(session: Session, document: Document) -> tuple[list[Citation], list[str]]:
    """A document's links, and the OPML files that it names."""
    if sites := sites_in_opml(document.url, document.body()):
        return [Citation(url, LinkKind.BLOGROLL, votes=True) for url in sites], []
    if not document.is_html or says_not_found(page := session.parse_page(document)):
        return [], []
    found = citations_of_page(page), opml_links(page)
    page.release_tree()
    return found
