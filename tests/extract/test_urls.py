import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.extract import urls
from blogquality.sites.owners import is_sent_to_platform, names_in, owner_of

from support import HOME

HREFS = st.lists(
    st.sampled_from([*"/?#%&=.:@[]\\ aF2é字", "%25", "%2f", "%7e", "http://", "index.html"])
).map("".join)


def test_reserved_escapes_keep_pages_apart_and_go_out_as_linked():
    paths = ["/tag/100%25", "/tag/f%23", "/tag/f", "/tag/tea%26cake", "/tag/tea&cake"]
    resolved = [urls.resolve(HOME, path) for path in paths]
    assert resolved == ["http://moss.test" + path for path in paths]
    keys = [urls.identity(url) for url in resolved]
    assert len(set(keys)) == 5
    assert [urls.identity("http://" + key) for key in keys] == keys


@pytest.mark.parametrize(
    "other",
    [
        "https://www.moss.test/~ann/",
        "http://MOSS.test:80/~ann/index.html",
        "http://moss.test/%7eann",
        "http://moss.test/~ann/?utm_source=x#top",
    ],
)
def test_spellings_of_one_home_page_share_an_identity(other):
    assert urls.identity(urls.resolve(HOME, other)) == "moss.test/~ann"


def test_one_host_can_carry_many_blogs():
    homes = ["/", "/ann/", "/bob/", "/?blog=2", ":8080/"]
    assert len({urls.identity("http://moss.test" + home) for home in homes}) == len(homes)


@pytest.mark.parametrize(
    "href", ["file:///etc/passwd", "javascript:x()", "mailto:a@b.test", "ftp://a.test/", "http://"]
)
def test_only_web_addresses_resolve(href):
    assert urls.resolve(HOME, href) is None


def test_credentials_are_dropped_and_international_hosts_encoded():
    assert urls.resolve(HOME, "http://u:p@Bücher.test/ä?@") == "http://xn--bcher-kva.test/%C3%A4?@"


@given(HREFS)
def test_resolving_is_idempotent_and_every_result_has_its_parts(href):
    if url := urls.resolve(HOME, href):
        assert urls.resolve(HOME, url) == url
        assert urls.identity(url).startswith(urls.site_of(url))
        assert urls.host_of(url) in urls.origin_of(url)
        assert urls.folder_of(url).endswith("/")
        assert urls.identity(urls.without_tracking(url)) == urls.identity(url)
        assert all(names_in(url))
        assert not is_sent_to_platform(url, url)


@pytest.mark.parametrize(
    ("site", "owner"),
    [
        ("blog.moss.co.uk:8080", "moss.co.uk"),
        ("a.moss.test", "moss.test"),
        ("127.0.0.1:81", "127.0.0.1:81"),
        ("ada.github.io", "ada.github.io"),
        ("ada.blogspot.com", "ada.blogspot.com"),
        ("ada.blogspot.de", "ada.blogspot.com"),
        ("m.ada.blogspot.co.uk", "ada.blogspot.com"),
        ("ada.blogspot.com.br", "ada.blogspot.com"),
        ("ada.blogspot.moss.org", "moss.org"),
        ("ada.squarespace.com", "ada.squarespace.com"),
        ("m.ada.tistory.com", "ada.tistory.com"),
        ("ada.beehiiv.com", "ada.beehiiv.com"),
        ("ada.blog12.fc2.com", "ada.blog12.fc2.com"),
        ("ada.web.fc2.com", "ada.web.fc2.com"),
        ("tistory.com", "tistory.com"),
        ("ada.nottistory.com", "nottistory.com"),
    ],
)
def test_each_blog_on_a_platform_has_its_own_owner(site, owner):
    assert owner_of(site) == owner


def test_the_suffix_list_knows_recent_platforms_and_no_invented_endings():
    hosts = ("a.ada.bearblog.dev", "moss.test", "127.0.0.1")
    assert [urls.domain_of(host) for host in hosts] == ["ada.bearblog.dev", None, None]
