import asyncio
import json
import re

import pytest

from support import crawl, html, prose, rss


def publish(web, posts, theme="", wrap="<main>{}</main>", excerpt=None):
    """A blog whose every page has the theme's text. `excerpt` cuts the feed to that many words."""
    items = [
        {"link": f"/{n}/", "description": " ".join(text.split()[:excerpt])}
        for n, text in enumerate(posts)
    ]
    pages = {f"/{n}/": html(theme + wrap.format(f"<p>{text}</p>")) for n, text in enumerate(posts)}
    return web.host({"/": pages.get("/0/", html(theme)), "/feed/": rss(*items), **pages})


def posts(seed):
    return [prose(f"{seed}{n}", 200) for n in range(4)]


def test_own_writing_decides_and_not_the_theme(web, tmp_path):
    theme = f"<div><p>{prose('theme', 3000)}</p></div>"
    original, same_theme = publish(web, posts("a"), theme), publish(web, posts("b"), theme)
    edited = [
        " ".join("x" if n % 60 == 0 else w for n, w in enumerate(p.split())) for p in posts("a")
    ]
    copies = [
        publish(web, posts("a"), f"<p>{prose('other', 2000)}"),
        publish(web, posts("a"), excerpt=5),
        publish(web, edited),
    ]
    half = publish(web, posts("a")[:2] + posts("c")[:2])
    photos = [publish(web, text) for text in (["Harbour fog"], ["Plum jam"], [], ["Plum jam"] * 40)]
    stock = [publish(web, [f"Welcome to Hexo! {prose('stock', 90)}"]) for _ in range(2)]

    home = original.pages["/"]

    async def late(_):
        await asyncio.sleep(2)
        return home

    original.pages["/"] = late  # the copies arrive first, and still lose
    export = tmp_path / "rows.jsonl"
    result = crawl(
        tmp_path / "out", [original, same_theme, *copies, half, *photos, *stock], "-O", export
    )
    assert result.reasons == {copy.url: "duplicate" for copy in copies}
    for row in result.rejected.values():
        assert row["duplicate_of"] == original.url + "/"
        assert 0.8 <= float(re.search(r"similarity (\S+) to http", row["detail"])[1]) <= 1
    assert [json.loads(line)["seed"] for line in export.read_text().splitlines()] == list(
        result.rows
    )

    stricter = crawl(tmp_path / "out", tmp_path / "out.txt", DUPLICATE_THRESHOLD=0.98)
    assert list(stricter.reasons) == [copy.url for copy in copies[:2]]


@pytest.mark.parametrize(
    ("notice", "excerpt"),
    [
        ('<div class="cookie-consent"><p>{}</div>', 0),
        ("<main><p>We use cookies with your consent. {}</main>", 0),
        ("<main><p>{}</main>", None),
    ],
    ids=["marked", "worded", "neither"],
)
def test_a_shared_consent_notice_is_not_the_writing(fake, tmp_path, notice, excerpt):
    consent = notice.format(prose("consent", 400))
    first, second = (
        publish(fake, [prose(n, 80)], consent, "<aside>{}</aside>", excerpt) for n in (1, 2)
    )
    third = publish(fake, [prose(1, 80)], f"<footer>{prose('new', 40)}</footer>", excerpt=excerpt)
    result = fake.crawl(tmp_path / "out", [first, second, third])
    assert result.reasons == {third.url: "duplicate"}
    assert result.rejected[third.url]["duplicate_of"] == first.url + "/"
    assert all(outcome["features"] and outcome["fingerprints"] for outcome in result.outcomes())
