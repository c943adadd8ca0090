"""Each shortcut for usual input gives what the general way gives."""

import random
from html import escape

from blogquality.extract.article.reader import entry_body
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.feeds.lenient import read_leniently
from blogquality.extract.feeds.strict import read_strictly
from blogquality.extract.html.marks import NO_MARKS
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import segments_of, texts_by_label
from blogquality.platforms.recognition import with_shipped


def mixtures(pieces, most):
    chance = random.Random(1)
    return ["".join(chance.choices(pieces, k=chance.randint(1, most))) for _ in range(2_000)]


def test_a_pages_own_blocks_give_the_texts_of_its_segments():
    pieces = "<div> </div> <p> <aside> </aside> <nav> <b> <a\thref=/> <script>x</script> <pre> <br>"
    for markup in mixtures([*pieces.split(" "), "moss ", "ferns grow on walls "], 20)[:500]:
        page, texts = Page("http://moss.example/", markup.encode()), {}
        for segment in segments_of(page):
            texts.setdefault(segment.label, []).append(segment.text)
        assert texts_by_label(page) == {k: "\n".join(v) for k, v in texts.items()}, markup
        assert len(page.css("script")) == markup.count("<script>")


def test_a_page_that_is_parsed_again_has_the_same_spans():
    page = Page("http://moss.example/", b"<p>a<svg><a href=/>b</a></svg><div>c<p><a href=/>d</div>")

    def by_element():
        return [(node.tag, page.spans().get(node.mem_id)) for node in page.css("*")]

    before = by_element()
    page.release_tree()
    assert by_element() == before
    assert ("div", range(1, 3)) in before
    page.release_tree()
    page.css("svg")[0].decompose()
    assert ("div", range(1, 3)) in by_element()


def test_the_fast_reader_reads_entities_and_garbled_text_as_feedparser_does():
    pieces = "&amp; &#039; &foo; &apos; &nbsp; & ; < </b> moss é Ã© â\x80\x99 \x93 \x81 苔".split()
    taken = 0
    for text in map(escape, mixtures(pieces, 4)[:300]):
        fields = "".join(
            f"<{k}>{text}</{k}>" for k in ("title", "description", "category", "author")
        )
        item = f"<item><link>/1</link>{fields}</item>"
        xml = f'<rss version="2.0"><channel>{fields}{item}</channel></rss>'
        if fast := read_strictly("http://moss.example/", xml, 1):
            assert fast == read_leniently("http://moss.example/", xml, 1), text
            taken += 1
    assert taken > 150


def test_an_entrys_prompt_need_not_say_password():
    tree = Entry(html='<div id="hexo-blog-encrypt">9f3c</div>').tree()
    assert entry_body(tree, "http://moss.example/", with_shipped(NO_MARKS)) is None
