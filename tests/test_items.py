import io
import json
from dataclasses import replace

import pytest
from itemadapter import ItemAdapter
from scrapy import exporters
from scrapy.utils.serialize import ScrapyJSONEncoder

from blogquality.items import BlogItem, PostItem
from blogquality.posts.comment import Comment
from blogquality.tables.seeds import read_seeds

from support import HOME, NOW, blog

ROW = {"seed": HOME, "title": "Moss", "link_count": 3, "label": None}


def blog_item():
    return BlogItem(blog(), dict(ROW), read_seeds([HOME])[0])


def post_item():
    comments = [Comment("1", published_at=NOW, text="So soft")]
    return PostItem(HOME + "a/", "Moss", NOW, tags=["green"], extra={"words": 3}, comments=comments)


def test_a_blog_serialises_as_its_row():
    item = blog_item()
    assert ItemAdapter(item).asdict() == json.loads(ScrapyJSONEncoder().encode(item)) == ROW
    assert dict(item) == dict(replace(item)) == ROW


def test_an_adapter_changes_the_row_and_still_gives_the_blog():
    item = blog_item()
    adapter = ItemAdapter(item)
    adapter["mine"] = 1
    del adapter["title"]
    assert list(item.features) == ["seed", "link_count", "label", "mine"]
    assert (adapter["blog"], adapter["features"]) == (item.blog, item.features)
    assert item.seed.url == HOME


def test_a_post_serialises_with_its_fields():
    post = json.loads(ScrapyJSONEncoder().encode(post_item()))
    assert (post["published_at"], post["captured_at"]) == (NOW.isoformat(), None)
    assert (post["tags"], post["extra"]) == (["green"], {"words": 3})
    assert post["comments"] == [post_item().comments[0].to_json()]


@pytest.mark.parametrize("make", [blog_item, post_item])
@pytest.mark.parametrize("kind", ["Csv", "Json", "JsonLines", "Marshal", "Pprint", "Xml"])
def test_scrapys_exporters_take_both(make, kind):
    file = io.BytesIO()
    exporter = getattr(exporters, kind + "ItemExporter")(file)
    exporter.start_exporting()
    exporter.export_item(make())
    exporter.finish_exporting()
    assert b"Moss" in file.getvalue()
    assert HOME.encode() in file.getvalue()
