"""Who can reach the app."""

import re
import shutil
from html import unescape

import pytest

from blogquality.app.access import KEY_VARIABLE, AppKey, lasting_secret
from blogquality.demo.server import Reply
from blogquality.storage.labels import ReviewLabels

from browsing import expect, press, served_in_process, texts
from support import ENVIRONMENT, App, article, imported, serving

SVG = Reply(b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>', "image/svg+xml")
DRESSED = '<link rel="stylesheet" href="/s.css"><img src="/i.svg"><a href="/two/">onward</a>'
PAGES = {
    "http://a.test/": article("One", "walrus", DRESSED),
    "http://a.test/two/": article("Two", "heron"),
    "http://a.test/s.css": Reply(b"h1 { color: rgb(1, 2, 3) }", "text/css"),
    "http://a.test/i.svg": SVG,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("key") / "hidden-name", PAGES)


@pytest.fixture(scope="module")
def app(folder):
    with served_in_process(folder) as app:
        yield app


@pytest.fixture
def stranger(window):
    """A tab without cookies."""
    with window.browser.new_context() as context:
        yield context.new_page()


def is_locked(answer):
    is_silent = "hidden-name" not in answer.text and "Set-Cookie" not in answer.headers
    return (answer.status, texts(answer, "h1"), is_silent) == (
        403,
        ["This app needs its key"],
        True,
    )


def test_every_route_needs_the_key(app):
    paths = [re.sub("<.*?>", "x", rule.rule)[1:] for rule in app.flask.url_map.iter_rules()]
    assert {"frame", "asset/x", "export", "static/x"} < set(paths)
    for path in (*paths, "nowhere"):
        for form in (None, {"label": "x"}):
            assert is_locked(app.get(f"{path}?url=a.test", form, Cookie="")), path
    assert is_locked(app.get("review", {}, Cookie="", Origin="http://other.test"))


def test_nothing_else_passes_for_the_key(app):
    name, _, value = app.cookie.partition("=")
    for given in ("", "x", app.key[:-1], app.key + "0", "%ff", value):
        assert is_locked(app.get(f"?key={given}", Cookie=""))
        assert is_locked(app.get("", Cookie="", Authorization=f"Bearer {given}"))
    for cookie in ("", app.key, value[:-4], "\xff"):
        assert is_locked(app.get("", Cookie=f"{name}={cookie}"))
    assert is_locked(app.get("", Cookie="", Authorization=f"Basic {app.key}"))


def test_the_key_is_traded_for_a_cookie(app, folder):
    answer = app.get(f"search?q=a%26b&key={app.key}&site=", Cookie="")
    assert (answer.status, answer.headers["Location"]) == (303, app.url + "search?q=a%26b&site=")
    assert "HttpOnly" in answer.headers["Set-Cookie"]
    assert app.key not in str(answer.headers) + answer.text + app.get("model").text
    assert app.get("?key=of-an-earlier-run").headers["Location"] == app.url
    assert app.get(f"/other.test/?key={app.key}").headers["Location"].startswith(app.url)
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in files if app.key.encode() in path.read_bytes()]


def test_an_archived_page_holds_only_what_opens_its_assets(app):
    frame = app.get("frame?url=a.test").text
    assert app.key not in frame
    sheet = unescape(re.search(r'href="/(asset/.*?)"', frame)[1])
    assert "rgb(1, 2, 3)" in app.get(sheet, Cookie="").text
    secret = re.split("[/?]", sheet)[1]
    assert app.get(f"asset/{secret}?url=a.test", Cookie="").status == 404
    assert is_locked(app.get(f"asset/{secret}?url=a.test&at=soon", Cookie=""))
    assert is_locked(app.get(f"?key={secret}", Cookie=""))


def test_a_script_needs_only_the_key_that_it_chose(fake, out, monkeypatch):
    site = fake.blog()
    fake.crawl(out, [site])
    monkeypatch.setitem(ENVIRONMENT, KEY_VARIABLE, "chosen+key=")
    script = {"Cookie": "", "Authorization": "Bearer chosen+key="}
    with serving(out) as app:
        assert app.address.endswith("/?key=chosen%2Bkey%3D")
        assert site.url in app.get("export?format=csv", **script).text
        assert app.get("review", {"url": site.url, "label": "keep"}, **script).status == 303
        assert app.get("review", {"url": site.url, "label": "drop"}).status == 403
    assert len(ReviewLabels(out).labels) == 1
    assert "keep" in (out / "state/labels.json").read_text()


@pytest.mark.parametrize("chosen", ["a b&c#d%41+?key=e", " padded\n", "clé-鍵"])
def test_an_odd_key_works(folder, chosen):
    with served_in_process(folder, key=chosen) as app:
        assert app.get("search").status == 200
        header = f"bearer {chosen.strip()}".encode()
        assert app.get("search", Cookie="", Authorization=header).status == 200


def test_an_empty_key_is_none_and_an_unusable_one_is_refused(folder, cli, monkeypatch):
    keys = {AppKey(chosen).text for chosen in ("", "", " \n")}
    assert [len(key) for key in keys] == [48] * 3
    monkeypatch.setenv(KEY_VARIABLE, "two\nlines")
    said = cli("serve", folder, status=2)
    assert (KEY_VARIABLE in said, "lines" in said) == (True, False)


def test_a_cookie_outlives_a_restart_but_no_change_of_key_or_collection(folder, tmp_path):
    with served_in_process(folder) as first:
        assert App(first.address).get("search").status == 200
    with served_in_process(folder, first.port):
        assert first.get("search").status == 200
        assert is_locked(first.get(f"?key={first.key}", Cookie=""))
    with served_in_process(folder, first.port, key="another"):
        assert is_locked(first.get("search"))
    with served_in_process(shutil.copytree(folder, tmp_path / "copy"), first.port):
        assert is_locked(first.get("search"))


def test_a_secret_that_others_could_know_is_replaced(tmp_path):
    path = tmp_path / "secret"
    assert lasting_secret(path) == lasting_secret(path)
    known = path.read_bytes()
    path.chmod(0o644)
    lasting_secret(path)
    assert (path.read_bytes() != known, path.stat().st_mode & 0o777) == (True, 0o600)
    link = tmp_path / "link"
    link.symlink_to(path)
    assert lasting_secret(link) != lasting_secret(path)
    assert lasting_secret(tmp_path / "no/folder") != lasting_secret(tmp_path / "no/folder")


def test_two_apps_and_their_frames_in_one_browser(app, stranger, tmp_path):
    requests, frame = [], stranger.frame_locator("iframe")
    with served_in_process(imported(tmp_path / "other", PAGES)) as other:
        stranger.goto(other.address)
        stranger.on("request", lambda k: requests.append(f"{k.url} {k.headers}"))
        stranger.goto(app.address)
        assert stranger.url == app.url
        for one in (other, app):
            stranger.goto(one.url + "capture?url=a.test")
            expect(frame.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
            expect(frame.locator("img")).to_have_js_property("naturalWidth", 40)
            frame.get_by_text("onward").click()
            expect(frame.locator("h1")).to_have_text("Two")
    assert [k.split()[0] for k in requests if app.key in k] == [app.address]
    assert stranger.evaluate("document.cookie") == ""


def test_a_person_without_the_key_is_told_what_to_do(app, stranger):
    stranger.goto(app.url + "search?q=walrus")
    expect(stranger.locator("main")).to_contain_text("address that blogquality serve printed")
    stranger.fill("[name=key]", "guess")
    press(stranger, "Enter")
    expect(stranger.get_by_role("alert")).to_contain_text("not the key")
    stranger.fill("[name=key]", app.address)
    press(stranger, "Enter")
    expect(stranger.locator("mark")).to_have_text("walrus")
    assert stranger.url == app.url + "search?q=walrus"
    refused = app.get("review/undo", {}, Cookie="", Referer=app.url + "review")
    assert texts(refused, "[role=alert]") == ["Nothing was done."]
    assert f'action="{app.url}review"' in refused.text
