"""A column must have the same value with only the samples that it declares."""

from dataclasses import replace

import pytest

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.writing import Habits, write_posts
from blogquality.features import COLUMNS
from blogquality.features.sampling import SampleKind, samples_behind

from fakeweb import FakeFetcher
from support import HOME, NOW

WITHOUT = {
    SampleKind.POSTS: {"posts": []},
    SampleKind.COMMENTS_FEED: {"comments_feed": None},
    SampleKind.LIFETIME: {"lifetime": None},
    SampleKind.TOPICS: {"topic_pages": [], "topic_indexes": [], "blogroll_pages": []},
}


@pytest.mark.parametrize("engine", ["wordpress", "hugo"])
def test_no_column_rests_on_a_sample_that_it_does_not_declare(engine):
    posts = write_posts("moss", "en", NOW, Habits(posts=30))
    site = Publication(HOME[:-1], "A blog", "en", ENGINES[engine], posts)
    whole = FakeFetcher(site.pages()).visit().blog()
    assert whole.posts and whole.topic_pages and whole.lifetime
    for kind, fields in WITHOUT.items():
        part = replace(whole, **fields)
        independent = (column for column in COLUMNS if kind not in samples_behind(column.name))
        assert [k.name for k in independent if k.value(part) != k.value(whole)] == []
