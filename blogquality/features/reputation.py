"""Columns that no single visit can fill. `collection/reputation.py` does, when a crawl ends."""

from blogquality.features.column import Column, Group


def _later(name: str, kind: type, unit: str, meaning: str, values: tuple[str, ...] = ()) -> Column:
    return Column(name, kind, unit, meaning, lambda _: None, values=values)


REPUTATION = Group(
    "Reputation",
    "From the votes among the collection's sites, so the values change as it grows. They are empty "
    "until the crawl ends. See [Links](links.md).",
    (
        _later("reputation_in_site_count", int, "count", "Distinct sites that vote for the blog."),
        _later("reputation_blogroll_count", int, "count", "Sites that vote for it in a blogroll."),
        _later("reputation_mutual_count", int, "count", "Sites that vote for it, and it for them."),
        _later(
            "reputation_out_blog_count", int, "count", "The collection's blogs that it votes for."
        ),
        _later(
            "reputation_pagerank",
            float,
            "ratio",
            "PageRank, as a multiple of that of a site without votes.",
        ),
        _later("reputation_hub", float, "0 to 1", "HITS hub score; the best hub has 1."),
        _later("reputation_authority", float, "0 to 1", "HITS authority score; the best has 1."),
        _later("reputation_in_link_farm", bool, "", "Whether `rank` would flag it."),
    ),
)

OUTSIDE = Group(
    "Outside reputation",
    "Empty unless a [rank file](links.md#outside-ranks) that lists the blog was joined. Rank 1 is "
    "the best.",
    (
        _later("outside_tranco_rank", int, "rank", "In the Tranco list."),
        _later("outside_majestic_rank", int, "rank", "In the Majestic Million."),
        _later(
            "outside_majestic_subnet_count", int, "count", "Subnets that link to it, by Majestic."
        ),
        _later(
            "outside_commoncrawl_harmonic_rank",
            int,
            "rank",
            "In Common Crawl's graph, by harmonic centrality.",
        ),
        _later(
            "outside_commoncrawl_pagerank_rank",
            int,
            "rank",
            "In Common Crawl's graph, by PageRank.",
        ),
    ),
)

DISCOVERY = Group(
    "Discovery",
    "How the crawl came to the blog. Models do not use these.",
    (
        _later("discovery_depth", int, "links", "Links followed from a seed; 0 for a seed."),
        _later("discovery_via", str, "", "The blog or page whose link was followed."),
        _later("discovery_link_kind", str, "", "`blogroll`, `post`, `template` or `comment`."),
    ),
)
