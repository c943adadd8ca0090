"""Columns that are not measured on a blog's pages: reputation, outside ranks and discovery.

They are only declared here, and are filled when the collection's tables are written.
"""

from blogquality.features.column import Group, unmeasured

REPUTATION = Group(
    "Reputation",
    "How the collection's sites link to the blog. A vote is a link to another site that "
    "is not in a comment and not marked `nofollow`, `sponsored` or `ugc`. The values "
    "change as the collection grows, and are empty until the crawl ends. See "
    "[Links](links.md).",
    (
        unmeasured(
            "reputation_in_site_count", int, "count", "Distinct sites that vote for the blog."
        ),
        unmeasured(
            "reputation_blogroll_count", int, "count", "Sites that vote for the blog in a blogroll."
        ),
        unmeasured(
            "reputation_mutual_count",
            int,
            "count",
            "Sites that vote for the blog, and for which it votes in turn.",
        ),
        unmeasured(
            "reputation_out_blog_count",
            int,
            "count",
            "The collection's blogs for which this blog votes.",
        ),
        unmeasured(
            "reputation_pagerank",
            float,
            "ratio",
            "The blog's PageRank, as a multiple of that of a site that gets no votes.",
        ),
        unmeasured(
            "reputation_hub",
            float,
            "0 to 1",
            "HITS hub score, high if the blog links to good authorities. The best hub has 1.",
        ),
        unmeasured(
            "reputation_authority",
            float,
            "0 to 1",
            "HITS authority score, high if good hubs link to the blog. The best has 1.",
        ),
        unmeasured(
            "reputation_in_link_farm",
            bool,
            "",
            "The blog is in a group of sites that looks like a link farm, by the test that "
            "`rank` applies.",
        ),
    ),
)

OUTSIDE = Group(
    "Outside reputation",
    "The blog's rank in public lists of sites. These are empty until `blogquality rank "
    "--outside` has read a [rank file](links.md#outside-ranks) that lists the blog. "
    "Rank 1 is the best.",
    (
        unmeasured("outside_tranco_rank", int, "rank", "Rank in the Tranco list."),
        unmeasured("outside_majestic_rank", int, "rank", "Rank in the Majestic Million."),
        unmeasured(
            "outside_majestic_subnet_count",
            int,
            "count",
            "Subnets from which the site is linked to, by the Majestic Million.",
        ),
        unmeasured(
            "outside_commoncrawl_harmonic_rank",
            int,
            "rank",
            "Rank in Common Crawl's web graph, by harmonic centrality.",
        ),
        unmeasured(
            "outside_commoncrawl_pagerank_rank",
            int,
            "rank",
            "Rank in Common Crawl's web graph, by PageRank.",
        ),
    ),
)

DISCOVERY = Group(
    "Discovery",
    "How the crawl came to the blog: from the seed list, or by "
    "[discovery](links.md#discovery). Models do not use these columns.",
    (
        unmeasured(
            "discovery_depth",
            int,
            "links",
            "Links followed from a listed seed to reach the blog; 0 for a listed seed.",
        ),
        unmeasured("discovery_via", str, "", "The blog or page whose link led to this blog."),
        unmeasured(
            "discovery_link_kind",
            str,
            "",
            "The kind of link that led to this blog: `blogroll`, `post`, `template` or `comment`.",
        ),
    ),
)
