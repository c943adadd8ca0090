"""A run without the user's pipelines leaves their columns as they were."""

from datetime import timedelta
from itertools import permutations

from blogquality import Column, FeaturePipeline
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.writing import Habits, write_posts
from blogquality.storage.fold import CurrentCommits
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.storage.writer import WarcWriter

from support import HOME, NOW, crawl, read_csv


def _few_entries(blog):
    return len(blog.feed.entries) if len(blog.feed.entries) < 5 else None


class Declared(FeaturePipeline):
    columns = (Column("my_count", int, "count", "Entries, if there are few.", _few_entries),)


class Undeclared:
    def process_item(self, item):
        if _few_entries(item.blog):
            item.features["my_note"] = "small"
        return item


def test_plain_watch_keeps_the_values_and_a_given_pipeline_replaces_them(web, out, cli, tmp_path):
    site, posts = web.host(), write_posts("kept", "en", NOW, Habits(posts=6))
    pipelines = {f"{__name__}.Declared": 500, f"{__name__}.Undeclared": 501}

    def publish(count):
        site.pages = Publication(site.url, "A blog", "en", ENGINES["hugo"], posts[-count:]).pages()

    def cells(row):
        return row["feed_entry_count"], row["my_count"], row["my_note"]

    publish(3)
    crawl(out, [site], ITEM_PIPELINES=pipelines)
    for count, workers in ((4, 1), (5, 2)):
        publish(count)
        result = crawl(out, None, spider="watch", once=1, all=1, workers=workers)
        assert cells(result.rows[site.url]) == (str(count), "3", "small")
        for name in ("my_count", "my_note"):
            assert f"fills {name}. Known blogs keep their last values" in result.stderr
    cli("merge", out, "--out", "merged")
    assert cells(*read_csv(tmp_path / "merged/features.csv")) == ("5", "3", "small")
    publish(6)
    result = crawl(out, None, spider="watch", once=1, all=1, ITEM_PIPELINES=pipelines)
    assert cells(result.rows[site.url]) == ("6", "", "")
    assert "last values" not in result.stderr


def test_each_column_comes_from_the_last_visit_that_had_it_in_any_order(tmp_path):
    writer, seed = WarcWriter(tmp_path, "agent", {}), Seed(HOME, HOME, "", 0, 0)
    rows = ({"a": 1, "b": 1, "score": 0.5}, {"a": 2}, {"b": None}, {})
    commits = [
        writer.commit(
            Outcome(
                seed,
                NOW + timedelta(n),
                HOME,
                features={"title": str(n), **row},
                evidence={name: [f"visit {n}"] for name, value in row.items() if value},
            ),
            [],
        )
        for n, row in enumerate(rows)
    ]
    writer.close()
    for order in permutations(commits):
        current = CurrentCommits()
        current.add(*order)
        outcome = current[HOME].load_row()
        assert outcome.features == {"title": "3", "a": 2, "b": None, "score": 0.5}
        assert outcome.evidence == {"a": ["visit 1"], "score": ["visit 0"]}
