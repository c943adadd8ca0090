import pytest
from scrapy.utils.misc import load_object

from blogquality import Column
from blogquality.features import COLUMNS, reference
from blogquality.features.reputation import DISCOVERY, OUTSIDE, REPUTATION
from blogquality.spiders.defaults import SETTINGS

from support import ROOT, blog

THESIS = """
nrOutLinks nrOutLinksSameHost fileSize nrDOMElems nrTagMeta nrTagTable nrTagTd nrTagTr nrTagH1
nrTagH2 nrTagP nrTagB nrTagScript nrTagLayer nrTagStyle nrTagHr nrTextLayoutTags nrTagCursBold
nrTagFont linkLabelLengthDev linkLabelLengthMedian linkLabelLengthAve nrTagFrameset nrTagForm
nrSentenceMarkers nrTableInTables blanksInText lengthTitle lengthPureText uniqueWordsPureText
nrWordsPureText nrStopwordsPureText nrImgLinks relationLinksToLinksToSameHost nrhtmlLinkstoFeeds
nrAlternateLinkstoFeeds relationLinksToSize relationOutLinksToSize firstTableRowBGcolor
MeanFeedUpdateIntervall JiyinHeCoherencePerUrls
""".split()
NAMES = [column.name for column in COLUMNS]


def test_names_are_unique_and_the_leading_ones_fixed():
    leading = "url seed label captured_at title language generator feed_url feed_source feed_status"
    assert NAMES[:10] == leading.split()
    assert len(set(NAMES)) == len(NAMES) > 210


def test_each_of_the_thesis_names_is_one_columns_alias():
    assert sorted(column.alias for column in COLUMNS if column.alias) == sorted(THESIS)


def test_names_end_with_their_unit():
    endings = {
        "count": "_count",
        "days": "_days",
        "bytes": "_bytes",
        "characters": "_chars",
        "words": "_words",
    }
    assert [c.name for c in COLUMNS if not c.name.endswith(endings.get(c.unit, ""))] == []


def test_each_column_has_one_pipeline():
    pipelines = map(load_object, SETTINGS["ITEM_PIPELINES_BASE"])
    filled = [column.name for p in pipelines for column in getattr(p, "columns", ())]
    filled += [column.name for g in (REPUTATION, OUTSIDE, DISCOVERY) for column in g.columns]
    assert sorted([*filled, "seed", "label"]) == sorted([*NAMES, "score", "score_reasons"])


def test_the_published_table_is_current():
    assert (ROOT / "docs/features.md").read_text("utf-8") == reference.render(), "run make docs"


def test_what_was_not_fetched_is_unknown_and_not_zero():
    bare = blog("<p>Moss")
    unknowable = ("feed_", "coherence_", "post_", "comment_", "activity_")
    known = {c.name for c in COLUMNS if c.name.startswith(unknowable) and c.value(bare) is not None}
    assert known == {
        "post_listed_count",
        "post_sampled_count",
        "comment_has_feed",
        "coherence_post_count",
    }


@pytest.mark.parametrize(("name", "kind"), [("Bad Name", int), ("good_name", list)])
def test_a_bad_declaration_is_refused(name, kind):
    with pytest.raises(ValueError, match=name):
        Column(name, kind, "", "", len)
