"""Columns on the blog's URL."""

from blogquality.blog.blog import Blog
from blogquality.extract import urls
from blogquality.features.column import Column, Group, count, flag


def _host(blog: Blog) -> str:
    return urls.host_of(blog.url).removeprefix("www.")


def _subdomains(blog: Blog) -> int | None:
    domain = urls.domain_of(_host(blog))
    return _host(blog).count(".") - domain.count(".") if domain else None


URL = Group(
    "URL",
    "Measured on the home page's URL, after redirects.",
    (
        Column("url_chars", int, "characters", "Length of the URL.", lambda b: len(b.url)),
        Column(
            "url_host_chars",
            int,
            "characters",
            "Length of the host name, less `www.`.",
            lambda b: len(_host(b)),
        ),
        count(
            "url_host_digit_count", "Digits in the host.", lambda b: sum(map(str.isdigit, _host(b)))
        ),
        count("url_host_hyphen_count", "Hyphens in the host.", lambda b: _host(b).count("-")),
        count(
            "url_subdomain_count",
            "Parts of the host name before the registered domain, not counting `www.`.",
            _subdomains,
        ),
        count(
            "url_path_segment_count",
            "Segments in the URL's path; 0 at the root of a host.",
            lambda b: len([part for part in urls.path_of(b.url).split("/") if part]),
        ),
        flag(
            "url_is_https",
            "The home page is served over HTTPS.",
            lambda b: b.url.startswith("https:"),
        ),
        flag(
            "url_has_www", "The host starts with `www.`.", lambda b: _host(b) != urls.host_of(b.url)
        ),
    ),
)
