"""Each expected value is counted from the markup beside it."""

import pytest

from blogquality.extract.html.colors import colors_in

from support import FEED_LINK, assert_measures, blog


def test_url():
    assert_measures(
        blog(url="https://www.my-2nd.blog.example.co.uk/a/b/"),
        url_chars=42,
        url_host_hyphen_count=1,
        url_host_digit_count=1,
        url_subdomain_count=2,
        url_path_segment_count=2,
        url_is_https=True,
        url_has_www=True,
    )


def test_elements():
    subject = blog(
        "<h1>a</h1><h1><b>b</b><em>c</em></h1><font>d<br></font><form></form><script>x=1</script>",
        head="<title> Moss  &amp; fern </title><meta name=keywords content='a, b,'>",
    )
    assert_measures(
        subject,
        title="Moss & fern",
        html_title_chars=11,
        html_h1_count=2,
        html_form_count=1,
        html_meta_count=1,
        html_element_count=13,
        html_emphasis_count=2,
        html_text_layout_count=4,
        html_obsolete_count=1,
        html_inline_script_chars=3,
        html_keyword_count=2,
        html_depth_levels=4,
        html_has_viewport=False,
        table_first_row_color=None,
    )


def test_tables_and_lists():
    subject = blog(
        "<table><tr bgcolor=FFCC00><th>a<td><table><tr><td><table><tr><td>b</table></table></table>"
        "<ul><li>a<li>b<li><ol><li>c</ol></ul>"
    )
    assert_measures(
        subject,
        html_table_count=3,
        table_nested_count=2,
        table_row_count=3,
        table_cell_count=3,
        table_mean_row_cells=4 / 3,
        table_first_row_color="#ffcc00",
        list_item_count=4,
        list_nested_count=1,
        list_mean_items=2,
        list_sd_items=1,
        list_max_items=3,
    )


def test_colours():
    subject = blog(
        '<p style="color: RED; background: url(blue.png) #F00"><font color=black>x</font>',
        head="<style>#fab a:hover { border: 1px solid rgb(255, 0, 0) }</style>",
    )
    assert_measures(
        subject,
        color_use_count=4,
        color_distinct_count=2,
        color_most_frequent="#ff0000",
        color_most_frequent_share=0.75,
        color_gray_share=0.25,
        color_mean_brightness=0.299 * 0.75,
    )


@pytest.mark.parametrize(
    "value", ["lime", "#0f08", "#00FF0080", "rgb(0 100% 0 / .5)", "hsl(120, 100%, 50%)"]
)
def test_spellings_of_a_colour(value):
    assert colors_in(value) == ["#00ff00"]


def test_images():
    subject = blog(
        '<img src=a.JPG alt=A width=10 height=20><img src=a.JPG><img data-src="//c.test/b.png">'
    )
    assert_measures(
        subject,
        image_count=3,
        image_distinct_count=2,
        image_jpeg_count=2,
        image_png_count=1,
        image_alt_share=1 / 3,
        image_lazy_share=1 / 3,
        image_outside_share=1 / 3,
        image_median_area_pixels=200,
    )


def test_links_and_ratios():
    subject = blog(
        '<a href="/about">Me</a> <a href="https://www.moss.test/feed/">Posts</a> '
        '<a href="http://b.test/" rel=nofollow>Elsewhere</a> <a href="http://b.test/x"><img></a> '
        '<a href="mailto:a@b.test">Mail</a> <a name=x>No link</a>',
        head=FEED_LINK,
    )
    assert_measures(
        subject,
        link_count=4,
        link_same_host_count=2,
        link_outgoing_count=2,
        link_outgoing_host_count=1,
        link_nofollow_count=1,
        link_image_count=1,
        link_mailto_count=1,
        link_label_mean_chars=16 / 3,
        link_label_median_chars=5,
        link_feed_count=1,
        link_alternate_feed_count=1,
        link_has_about=True,
        link_has_archive=False,
        ratio_same_host_links_per_link=0.5,
        ratio_links_per_byte=4 / subject.home.size,
        ratio_outgoing_links_per_byte=2 / subject.home.size,
        ratio_links_per_word=4 / 6,
    )


def test_text():
    subject = blog(
        "<nav>Start</nav><p>Der Hund und die Katze schlafen. Warum schlafen Hund und Katze?"
    )
    assert_measures(
        subject,
        text_language="de",
        text_word_count=12,
        text_distinct_word_count=8,
        text_stopword_count=5,
        text_sentence_mark_count=2,
        text_question_share=0.5,
        text_blank_count=11,
        text_chars=69,
        text_main_word_count=11,
        text_boilerplate_word_count=1,
        text_mean_sentence_words=5.5,
        text_readability_lix=None,
    )


def test_readability():
    # Five words a sentence, and one of five has over six letters.
    assert_measures(blog("<p>" + "The old gardener was here. " * 8), text_readability_lix=25)
