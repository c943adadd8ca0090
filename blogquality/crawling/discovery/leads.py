"""From links to the URLs worth a visit, within the caps."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from blogquality.analysis.graph.sites import Nodes
from blogquality.blog.links import Citation, LinkKind
from blogquality.crawling.discovery.finding import DiscoveryResult
from blogquality.extract import urls
from blogquality.extract.hosts import HostLists
from blogquality.sites.owners import owner_of, personal_home
from blogquality.storage.seed import Seed

_NO_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|svg|pdf|zip|gz|xz|exe|dmg|mp[34]|m4a|css|js|txt|docx?|pptx?)$", re.I
)


@dataclass(slots=True)
class Lead:
    """A URL that may be a blog, and the link that led to it."""

    key: str
    """The identity of the blog, if it is known, or else of `url`."""
    url: str
    citation: Citation
    via: str
    depth: int
    must_be_public: bool
    deeper: list[str] = field(default_factory=list)
    """Pages that were linked to on the site, for when its root is no blog."""
    is_known: bool = False

    def seed(self, position: int) -> Seed:
        kind = self.citation.kind.value
        trail = (self.depth, self.via, kind, self.must_be_public)
        return Seed(self.url, self.url, "", position, 0, None, *trail, is_explored=True)


class LeadFilter:
    """Turns a visit's links into leads, and admits those that are new and within the caps."""

    def __init__(self, hosts: HostLists, pages_per_site: int, sites_per_domain: int) -> None:
        self._hosts = hosts
        self._pages_per_site, self._sites_per_domain = pages_per_site, sites_per_domain
        self._blogs = Nodes()
        self._tried: set[str] = set()
        self._pages: Counter[str] = Counter()
        self._sites: Counter[str] = Counter()

    def note(self, seed_url: str | None, blog_url: str | None) -> None:
        """Of a visit that was made."""
        if seed_url:
            self._tried.add(urls.identity(seed_url))
        if blog_url:
            self._blogs.add_blog(blog_url)

    def leads(self, seed: Seed, finding: DiscoveryResult) -> list[Lead]:
        """One for each site or blog that the visit's links lead to, by its strongest link."""
        assert finding.url
        found, depth = dict[str, Lead](), seed.depth + 1
        for citation in sorted(finding.citations, key=lambda each: each.strength, reverse=True):
            if self._hosts.is_platform(citation.url):
                continue
            known = self._blogs.find(citation.url)
            url = _likely_home(citation, finding.url) if known is None else self._blogs.names[known]
            key = urls.identity(url)
            if key not in found:
                lead = found[key] = Lead(key, url, citation, finding.url, depth, finding.was_public)
                lead.is_known = known is not None or key in self._tried
            if urls.identity(citation.url) != key and _is_page(citation.url):
                found[key].deeper = [*found[key].deeper, citation.url][: self._pages_per_site]
        return list(found.values())

    def follow_ups(self, lead: Lead) -> list[Lead]:
        """For a site that answers, but whose root is no blog."""
        return [replace(lead, key=urls.identity(url), url=url, deeper=[]) for url in lead.deeper]

    def admit(self, lead: Lead) -> bool:
        site = urls.site_of(lead.url)
        if (
            lead.key in self._tried
            or self._blogs.find(lead.url) is not None
            or self._pages[site] >= self._pages_per_site
            or (not self._pages[site] and self._sites[owner_of(site)] >= self._sites_per_domain)
        ):
            return False
        self._tried.add(lead.key)
        self._sites[owner_of(site)] += not self._pages[site]
        self._pages[site] += 1
        return True


def _likely_home(citation: Citation, source: str) -> str:
    """A blogroll names home pages, and so does a site's link to its own blog. Others name posts."""
    is_own = urls.site_of(citation.url) == urls.site_of(source)
    is_home = (citation.kind is LinkKind.BLOGROLL or is_own) and _is_page(citation.url)
    return citation.url if is_home else personal_home(citation.url)


def _is_page(url: str) -> bool:
    return not _NO_PAGE.search(urls.path_of(url))
