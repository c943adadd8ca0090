"""What a dataset says of commenters."""

from random import Random

import pytest

from blogquality.exports.dataset.pseudonyms import Pseudonyms
from blogquality.exports.dataset.redaction import ThreadRedactor
from blogquality.posts.comment import Comment
from blogquality.posts.post import Post

from support import HOME

NAMES = {
    "Ann Moss": "P1",
    "Bo": "P2",
    "me": "P3",
    "张三": "P4",
    "Will Fern": "P5",
    "Will Ivy": "P6",
}
SITES = ["https://www.ann.test/", "https://host.test/profile/12", HOME]
POST = Post(HOME + "a/", text="The ivy will grow.", blog=HOME)


def test_a_name_has_one_pseudonym_and_nothing_else_names_a_commenter():
    site, pseudonyms = "http://ann.test/", Pseudonyms()
    thread = [
        Comment(site + "reply", "gone", author="Ann Moss", author_url=site, text="Hi"),
        Comment("2", site + "reply", author="Anonymous", text="@ann: yes", markdown=f"[a]({site})"),
        Comment("3", kind="pingback", author="Ann’s links", author_url=site, text="Ann’s links"),
    ]
    rows = list(pseudonyms.comment_rows(Post(HOME, id="p", comments=thread)))
    assert [(k["id"], k["parent_id"], k["author"], k["text"]) for k in rows] == [
        ("p-1", None, "commenter-1", "Hi"),
        ("p-2", "p-1", None, "@commenter-1: yes"),
        ("p-3", None, "commenter-2", "[pingback]"),
    ]
    assert "ann" not in repr(rows).lower()
    assert [pseudonyms.of(name) for name in ("Cy", " ann  MOSS")] == ["commenter-3", "commenter-1"]


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("@Ann Moss, @annmoss and @ann_moss: no", "@P1, @P1 and @P1: no"),
        ("Ann Moss is right. Thanks, Ann! Ann's too", "P1 is right. Thanks, P1! P1's too"),
        ("Ann and Mr Fern say Ivy kills moss", "P1 and Mr P5 say Ivy kills moss"),
        ("Bo: it works for me.\n– me", "P2: it works for me.\n– P3"),
        ("Will you? Ask @Will or Will Ivy", "Will you? Ask @[name] or P6"),
        ("@张三你好，张三说得对", "@P4你好，P4说得对"),
        ("Write to a.b+c@mail.test. Or (jo [at] x [dot] org)", "Write to [e-mail]. Or ([e-mail])"),
        ("jo at example dot com, @jo@social.test", "[e-mail], [e-mail]"),
        ("邮箱jo_1@qq.com谢谢", "邮箱[e-mail]谢谢"),
        ("See ann.test, or (http://Ann.test/a/?b=1).", "See [link], or ([link])."),
        ("host.test/profile/12 host.test/profile/123", "[link] host.test/profile/123"),
        (f"{HOME}a/ joann.test Annual Bob @property react@18.2.0, look at this.", None),
    ],
)
def test_a_comment_loses_names_and_addresses(text, redacted):
    assert ThreadRedactor(NAMES, SITES, POST).redact(text) == (redacted or text)


@pytest.mark.parametrize("seed", range(20))
def test_no_mention_or_address_survives_among_any_text(seed):
    random = Random(seed)
    private = ["@Ann Moss", "@bo", "Will Fern", "zed@mail.test", "https://ann.test/x"]
    pieces = random.choices([*private, *"@ . ( ) [ \n - é 中 word at".split(" ")], k=40)
    redacted = ThreadRedactor(NAMES, SITES, POST).redact(" ".join(pieces))
    assert [k for k in ("Moss", "@bo", "Fern", "zed", "ann.test") if k in redacted] == []
