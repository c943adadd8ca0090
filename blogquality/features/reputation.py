"""Columns that no single visit can fill. `collection/reputation.py` does, when a crawl ends."""

from blogquality.features.column import Group, unmeasured

REPUTATION = Group(
    "Reputation",
    "From the votes among the collection's sites, so the values change as it grows. They are empty "
    "until the crawl ends. See [Links](links.md).",
    (
        unmeasured(
            "reputation_in_site_count", int, "count", "Distinct sites that vote for the blog."
        ),
        unmeasured(
            "reputation_blogroll_count", int, "count", "Sites that vote for it in a blogroll."
        ),
        unmeasured(
            "reputation_mutual_count", int, "count", "Sites that vote for it, and it for them."
        ),
        unmeasured(
            "reputation_out_blog_count", int, "count", "The collection's blogs that it votes for."
        ),
        unmeasured(
            "reputation_pagerank",
            float,
            "ratio",
            "PageRank, as a multiple of that of a site without votes.",
        ),
        unmeasured("reputation_hub", float, "0 to 1", "HITS hub score; the best hub has 1."),
        unmeasured(
            "reputation_authority", float, "0 to 1", "HITS authority score; the best has 1."
        ),
        unmeasured("reputation_in_link_farm", bool, "", "Whether `rank` would flag it."),
    ),
)

OUTSIDE = Group(
    "Outside reputation",
    "Empty unless a [rank file](links.md#outside-ranks) that lists the blog was joined. Rank 1 is "
    "the best.",
    (
        unmeasured("outside_tranco_rank", int, "rank", "In the Tranco list."),
        unmeasured("outside_majestic_rank", int, "rank", "In the Majestic Million."),
        unmeasured(
            "outside_majestic_subnet_count", int, "count", "Subnets that link to it, by Majestic."
        ),
        unmeasured(
            "outside_commoncrawl_harmonic_rank",
            int,
            "rank",
            "In Common Crawl's graph, by harmonic centrality.",
        ),
        unmeasured(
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
        unmeasured("discovery_depth", int, "links", "Links followed from a seed; 0 for a seed."),
        unmeasured("discovery_via", str, "", "The blog or page whose link was followed."),
        unmeasured("discovery_link_kind", str, "", "`blogroll`, `post`, `template` or `comment`."),
    ),
)
