"""Each shortcut for usual input gives what the general way gives."""

import random

from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import segments_of, texts_by_label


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
