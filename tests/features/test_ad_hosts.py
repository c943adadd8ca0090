"""What counts as an ad or a tracker, by our own host lists and the generated ones."""

from importlib.resources import files

import pytest

from blogquality.extract import hosts

from support import assert_measures, blog

SCRIPT, INLINE = '<script src="https://{}"></script>', '<script>load("https://{}")</script>'


@pytest.mark.parametrize(
    ("markup", "ads", "trackers"),
    [
        (SCRIPT.format("a.teads.tv/page/1/tag"), 1, 0),
        (INLINE.format("js-sec.indexww.com/ht/p/1.js"), 1, 0),
        ('<iframe src="//ad.adriver.ru/frame"></iframe>', 1, 0),
        (SCRIPT.format("cpro.baidustatic.com/cpro/ui/c.js"), 1, 0),
        (SCRIPT.format("partner.googleadservices.com/gampad/google_service.js"), 1, 0),
        (SCRIPT.format("cdn.heapanalytics.com/js/heap-1.js"), 0, 1),
        (SCRIPT.format("s.adroll.com/j/roundtrip.js"), 0, 1),
        (SCRIPT.format("www.googleadservices.com/pagead/conversion.js"), 0, 1),
        (SCRIPT.format("stats.g.doubleclick.net/dc.js"), 0, 1),
        (SCRIPT.format("stats.wp.com/e-1.js"), 0, 1),
        (INLINE.format("www.clarity.ms/tag/"), 0, 1),
        (SCRIPT.format("cdn.jwplayer.com/libraries/1.js"), 0, 0),
        (SCRIPT.format("gdpr.privacymanager.io/1.js"), 0, 0),
        (SCRIPT.format("moss.net.pl/theme.js"), 0, 0),
        ('<iframe src="https://embed.music.apple.com/album/1"></iframe>', 0, 0),
        ('<a href="https://www.teads.tv/">x</a><img src="https://www.teads.tv/chart.png">', 0, 0),
        (INLINE.format("www.teads.tv/about/") + INLINE.format("www.taboola.com/about/"), 0, 0),
    ],
)
def test_a_service_counts_as_what_it_does_on_the_page(markup, ads, trackers):
    assert_measures(blog(markup), commerce_ad_network_count=ads, commerce_tracker_count=trackers)


def test_a_companys_own_blog_loads_no_third_party():
    subject = blog(SCRIPT.format("static.teads.tv/theme.js"), url="https://blog.teads.tv/")
    assert_measures(subject, commerce_has_ads=False)


def test_no_generated_entry_costs_a_harvest_an_image():
    lists = hosts.shipped_lists()
    assert not lists.is_ad_or_tracker("https://blog.optimizely.com/chart.png")
    assert lists.is_ad_or_tracker("https://ad.doubleclick.net/banner.gif")


def test_the_generated_lists_come_with_their_notice():
    notice = files(hosts).joinpath("third-party-notice.txt").read_text()
    assert "Permission is hereby granted" in notice
    for kind in ("ads", "trackers"):
        head = files(hosts).joinpath(f"third-party-{kind}.txt").read_text().partition(";")[0]
        assert head.partition(" from ")[2] in notice.partition("\n")[0]
