"""Which samples each column rests on, so that a visit need fetch no others."""

from enum import Flag, auto

from blogquality.features import GROUPS


class SampleKind(Flag):
    """What a visit may fetch besides the home page and the main feed."""

    NONE = 0
    POSTS = auto()
    COMMENTS_FEED = auto()
    LIFETIME = auto()
    TOPICS = auto()
    """The blogroll's page and the topic pages."""
    ALL = POSTS | COMMENTS_FEED | LIFETIME | TOPICS


_POSTS_AND_LIFETIME = SampleKind.POSTS | SampleKind.LIFETIME
# Topic pages get the requests that the other samples leave, so their columns rest on all.
_BY_GROUP = {
    SampleKind.NONE: (
        *("Identity", "URL", "HTML", "Tables", "Lists", "Colours", "Images", "Links"),
        *("Ratios", "Text", "Feed", "Blogroll", "Reputation", "Outside reputation", "Discovery"),
    ),
    SampleKind.POSTS: (
        *("Posts", "Comments", "Commerce", "Spam", "Mass production and neglect"),
        *("Writing", "Judgement"),
    ),
    _POSTS_AND_LIFETIME: ("Activity", "Lifetime"),
}
_BY_PREFIX = {
    SampleKind.NONE: ("spam_is_parked", "topic_home_link_count", "topic_has_index"),
    SampleKind.POSTS: (
        *("language", "licence", "text_is_language_declared", "feed_is_full_text"),
        *("activity_last_post_age_days", "coherence_post_", "coherence_category_"),
    ),
    SampleKind.POSTS | SampleKind.COMMENTS_FEED: (
        *("comment_system", "comment_is_possible", "comment_has_feed", "comment_feed_"),
    ),
    _POSTS_AND_LIFETIME: ("judged_kind", "judged_quality", "judged_reasons", "judged_best_posts"),
}
"""The columns that differ from their group, by the start of their names."""
_GROUP_OF = {column.name: group.title for group in GROUPS for column in group.columns}


def samples_behind(column: str) -> SampleKind:
    """All of them, for a column that is not declared here."""
    own = (kind for kind, prefixes in _BY_PREFIX.items() if column.startswith(prefixes))
    shared = (kind for kind, titles in _BY_GROUP.items() if _GROUP_OF.get(column) in titles)
    return next(own, next(shared, SampleKind.ALL))
