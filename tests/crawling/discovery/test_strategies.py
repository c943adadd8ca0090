"""The explorer on invented findings, which lets it loose on thousands of sites."""

import asyncio
from collections import Counter
from dataclasses import replace
from functools import partial
from statistics import mean

import pytest

from benchmarks.planted import PlantedGraph
from blogquality.analysis.similarity.index import DuplicateRule
from blogquality.blog.links import Citation, LinkKind
from blogquality.crawling.discovery import explorer
from blogquality.crawling.discovery.explorer import DiscoveryConfig, Explorer
from blogquality.crawling.discovery.finding import DiscoveryResult
from blogquality.crawling.discovery.walk import RandomWalk
from blogquality.extract.hosts import shipped_lists
from blogquality.storage.seed import Seed

WORLD = PlantedGraph(2_000)


def explore(seeds, visit, blogs, **quest):
    """The seeds that discovery chose, in order."""
    listed = [Seed(url, url, "good", n, n) for n, url in enumerate(seeds)]
    searching = Explorer(DiscoveryConfig(blogs, **quest), shipped_lists(), DuplicateRule())

    async def finding_of(seed):
        return visit(seed.url)

    async def run():
        return [seed async for seed in searching.visits(listed, finding_of)]

    return asyncio.run(run())


def finding(url, *links, is_blog=True, score=None):
    cited = [
        Citation(k, LinkKind.BLOGROLL, True) if isinstance(k, str) else Citation(*k) for k in links
    ]
    return DiscoveryResult(url, is_blog, is_blog, True, False, score, cited, {})


def number(url):
    return int(url.split("/")[2].removesuffix(".test"))


def planted(url, world=WORLD):
    site = world.sites[number(url)]
    links = [(f"http://{n}.test/", k, k != "comment") for k, ns in site.links.items() for n in ns]
    return finding(url, *links, is_blog=site.role not in ("shop", "calendar"))


def roles(strategy, world=WORLD, **quest):
    seeds = [f"http://{n}.test/" for n in range(10)]
    chosen = explore(seeds, partial(planted, world=world), 200, strategy=strategy, **quest)
    return Counter(world.sites[number(seed.url)].role for seed in chosen)


def urls(chosen):
    return [seed.url for seed in chosen]


def test_best_first_finds_twice_the_good_blogs_and_no_strategy_but_breadth_feeds_the_farm():
    best, breadth = roles("best"), roles("breadth")
    assert best["good"] >= 2 * breadth["good"] > 0
    assert best.total() - best["shop"] - best["calendar"] == 200
    assert best["farm"] <= 4
    assert mean(roles("random", random_seed=n)["farm"] for n in range(5)) < 20


def test_the_order_of_best_first():
    links = {
        "http://a.test/": [
            ("http://comment.test/", LinkKind.COMMENT, False),
            ("http://theme.test/", LinkKind.TEMPLATE, True),
            ("http://post.test/2020/01/x", LinkKind.POST, True),
            "http://once.test/",
            "http://twice.test/",
            "https://github.com/ada",
        ],
        "http://b.test/": ["http://www.twice.test/index.html", "http://a.test/"],
    }
    chosen = explore(links, lambda url: finding(url, *links.get(url, ())), 99)
    assert urls(chosen) == [f"http://{k}.test/" for k in "twice once post theme comment".split()]
    assert chosen[2] == Seed(
        *("http://post.test/", "http://post.test/", "", chosen[2].position, 0, None),
        *(1, "http://a.test/", "post"),
        is_explored=True,
    )


def test_links_from_well_scored_blogs_come_first():
    scores = {"http://a.test/": 0.1, "http://b.test/": 0.9}

    def visit(url):
        links = [url.replace(".test", "-friend.test")] if url in scores else []
        return finding(url, *links, score=scores.get(url))

    assert urls(explore(scores, visit, 1)) == ["http://b-friend.test/"]


def test_a_random_seed_repeats_its_sample_and_a_larger_sample_extends_it():
    seeds = [f"http://{n}.test/" for n in range(10)]
    one, more, other = (
        urls(explore(seeds, planted, blogs, strategy="random", random_seed=seed))
        for blogs, seed in ((100, 1), (150, 1), (100, 2))
    )
    assert one == more[: len(one)]
    assert len({*one} & {*other}) < 50


def test_the_correction_lowers_the_samples_in_degree(monkeypatch):
    votes = Counter(
        n for s in WORLD.sites for k, ns in s.links.items() if k != "comment" for n in ns
    )
    seeds = [f"http://{n}.test/" for n in range(10)]

    def in_degree():
        samples = (explore(seeds, planted, 300, strategy="random", random_seed=n) for n in range(5))
        found = (number(url) for sample in samples for url in urls(sample))
        return mean(votes[n] for n in found if WORLD.sites[n].role in ("good", "ordinary"))

    corrected = in_degree()
    monkeypatch.setitem(explorer.STRATEGIES, "random", partial(RandomWalk, is_corrected=False))
    assert corrected < in_degree()


@pytest.mark.parametrize("strategy", ["best", "random", "breadth"])
def test_caps_on_pages_and_on_a_domains_sites(strategy):
    def visit(url):
        if url == "http://a.test/":
            hosts = ("spam.com", "blogspot.com", "wordpress.com", "trap.test")
            return finding(url, *(f"http://s{n}.{host}/" for host in hosts for n in range(15)))
        endless = [f"{url}{n}/blog/" for n in range(9)] if "s0.trap" in url else []
        return finding(url, *endless, is_blog=not endless)

    chosen = urls(explore(["http://a.test/"], visit, 999, strategy=strategy))
    domains = Counter(url.split("/")[2].partition(".")[2] for url in chosen if url.count("/") == 3)
    assert domains == {"spam.com": 10, "blogspot.com": 15, "wordpress.com": 15, "trap.test": 10}
    assert sum("s0.trap" in url for url in chosen) in (0, 4)


def test_a_post_leads_to_its_sites_root_and_then_to_itself():
    post, home = "http://shared.test/ada/2020/01/x.html", "http://shared.test/ada/"
    answers = {
        "http://a.test/": finding(
            "http://a.test/",
            (post, LinkKind.POST, True),
            ("http://u.test/~bo/x", LinkKind.POST, True),
        ),
        post: finding(home, "http://a.test/2019/post"),
    }
    chosen = explore(["http://a.test/"], lambda u: answers.get(u) or finding(u, is_blog=False), 9)
    assert urls(chosen) == [
        "http://shared.test/",
        "http://u.test/~bo/",
        post,
        "http://u.test/~bo/x",
    ]


def test_what_a_public_site_leads_to_must_be_public():
    public = replace(finding("http://a.test/", "http://b.test/"), was_public=True)
    (seed,) = explore([public.url], lambda u: public if u == public.url else finding(u), 1)
    assert seed.must_be_public
    assert DiscoveryResult.from_json(public.to_json()) == public
