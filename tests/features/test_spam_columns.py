from dataclasses import replace

import pytest

from blogquality.errors import UserError
from blogquality.extract.hosts import HostLists
from blogquality.tables.declared import BY_NAME
from blogquality.tables.host_lists import read_extra_lists

from support import HOME, assert_measures, blog, page, prose

TEXT = "cheap hotels in london today"


def evidence(subject, name):
    return BY_NAME[name].evidence(subject)


def test_stuffing_and_compressibility():
    head = (
        "<title>maui resort maui resort</title><meta name=keywords content='maui, maui spa, mp3'>"
    )
    stuffed, honest = blog("<p>" + "maui resort " * 50, head), blog(f"<p>{prose(1, 100)}")
    assert_measures(
        stuffed,
        spam_top_word_share=0.5,
        spam_repeated_phrase_share=96 / 98,
        spam_title_repetition_share=0.5,
        spam_keyword_repetition_share=0.25,
        spam_absent_keyword_share=2 / 3,
    )
    assert_measures(
        honest,
        spam_top_word_share=0.01,
        spam_repeated_phrase_share=0,
        spam_absent_keyword_share=None,
    )
    ratio = BY_NAME["spam_home_compression_ratio"].value
    assert ratio(stuffed) > 10 > 2 > ratio(honest)


@pytest.mark.parametrize(
    ("markup", "words", "links"),
    [
        ('<div style="position:absolute; left: -9999px">{}</div>', 5, 1),
        ('<p style="font-size:0">{}</p>', 5, 1),
        ('<div style="height:1px;overflow:hidden"><p style="font-size:1px">{}</p></div>', 5, 1),
        ('<table bgcolor=white><tr><td><font color="#fff">{}</font></table>', 5, 1),
        ("<style>p{{color:red}} .x {{text-indent:-5000px}}</style><p class=x>{}</p>", 5, 1),
        ('<div style="display: none">{}</div>', 0, 1),
        ('<nav style="display:none">{}</nav>', 0, 0),
        ('<span class="sr-only" style="left:-9999px">{}</span>', 0, 0),
        ('<p style="font-size:0.9em; margin-left:-10px; color:#fff">{}</p>', 0, 0),
    ],
)
def test_hidden_text_and_links(markup, words, links):
    subject = blog(markup.format(f'<a href="http://b.test/">{TEXT}</a>'))
    assert_measures(subject, spam_hidden_word_count=words, spam_hidden_link_count=links)
    assert all("http://b.test/" in found for found in evidence(subject, "spam_hidden_link_count"))


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ('<meta http-equiv=refresh content="0;url=http://b.test/">', True),
        ('<script>window.location.replace("//b.test/x")</script>', True),
        ('<script>location.href = "https://www.moss.test/"</script>', False),
        ('<script>b.onclick = () => location = "http://b.test/"</script>', False),
    ],
)
def test_doorways(head, expected):
    assert_measures(blog(head=head), spam_has_doorway=expected)


def test_parked_domains():
    assert_measures(blog("<h1>Diese Domain steht zum Verkauf!</h1>"), spam_is_parked=True)
    assert_measures(blog('<script src="//img.sedoparking.com/a.js"></script>'), spam_is_parked=True)
    assert_measures(
        blog(f"<p>This domain is for sale, it said. {prose(1, 400)}"), spam_is_parked=False
    )


def test_commerce_keeps_its_evidence():
    theme = (
        '<script src="//pagead2.googlesyndication.com/pagead/js/adsbygoogle.js"></script>'
        "<script>s.src='https://www.googletagmanager.com/gtm.js'</script>"
        "<ins class=adsbygoogle></ins>"
        '<div class="download-box head-banner" id="newsletter-popup"></div>'
    )
    post = page(
        theme + '<p><a href="https://www.amazon.de/dp/1?tag=me-21">a</a>'
        '<a href="//amzn.to/x" rel=sponsored>b</a>'
        '<a href="https://www.amazon.de/dp/2">c</a> <a href="//doubleclick.net/">d</a></p>'
        '<div id=comments><a href="//amzn.to/spam">e</a></div>'
        '<script type="application/ld+json">{"isAccessibleForFree": false}</script>',
        url=HOME + "1/",
    )
    subject = blog(theme, posts=[post])
    assert_measures(
        subject,
        commerce_ad_network_count=1,
        commerce_ad_slot_count=1,
        commerce_has_ads=True,
        commerce_tracker_count=1,
        commerce_affiliate_link_count=2,
        commerce_sponsored_link_count=1,
        commerce_popup_count=1,
        commerce_has_paywall=True,
    )
    assert evidence(subject, "commerce_ad_slot_count") == [f'<ins class="adsbygoogle"> on {HOME}']
    assert (
        evidence(subject, "commerce_affiliate_link_count")[1]
        == f"link to http://amzn.to/x on {HOME}1/"
    )
    assert_measures(
        blog("<p>I block doubleclick.net/ads."), commerce_has_ads=False, commerce_tracker_count=0
    )


def test_users_extend_the_host_lists(tmp_path):
    (tmp_path / "ads.txt").write_text(
        "# mine\n0.0.0.0 Ads.Test\nhttps://cdn.test/banners/\n", "utf-16"
    )
    sources = ("x.ads.test/a", "cdn.test/banners/1", "cdn.test/logo", "badads.test/a")
    subject = blog("".join(f'<img src="//{source}">' for source in sources))
    assert_measures(
        replace(subject, hosts=HostLists(read_extra_lists(tmp_path))), commerce_ad_network_count=2
    )
    assert_measures(subject, commerce_ad_network_count=0)
    (tmp_path / "adverts.txt").touch()
    with pytest.raises(UserError, match=r"ads\.txt"):
        read_extra_lists(tmp_path)


def test_mass_production():
    titles = ["Top 5 kettles", "Top 10 irons", "Top 7 fans", "Hello World"]
    items = [
        {
            "title": title,
            "pubDate": f"2025-05-01T1{n // 3}:0{n}:00Z",
            "description": f"<![CDATA[<h2>Verdict</h2><h2>{title}</h2>]]>",
        }
        for n, title in enumerate(titles)
    ]
    assert_measures(
        blog("<title>My New Hugo Site</title>", items=items),
        production_busiest_day_post_count=4,
        production_burst_share=2 / 3,
        production_templated_title_share=0.75,
        production_repeated_heading_share=0.5,
        production_stock_post_count=1,
        production_placeholder_count=1,
    )


def test_activity_fades_by_half_each_year_and_falls_back_on_the_pages():
    dates = ("2025-06-01", "2024-06-01")
    from_feed = blog(items=[{"pubDate": date} for date in dates], posts=[page(prose(1, 10))])
    assert_measures(from_feed, activity_recent_posts=1.5, activity_recent_words=15)
    assert_measures(
        blog('<time datetime="2024-06-01">'),
        activity_last_post_age_days=365,
        activity_recent_months=0.5,
    )


def test_a_repeated_heading_is_quoted_as_it_is_written():
    headings = ("今月の強い銘柄", "今月の強い銘柄！", "Other things")
    items = [{"title": k, "description": f"<![CDATA[<h2>{k}</h2><p>Text.]]>"} for k in headings]
    column = BY_NAME["production_repeated_heading_share"]
    assert column.evidence(blog(items=items)) == ['"今月の強い銘柄" in 2 posts']
