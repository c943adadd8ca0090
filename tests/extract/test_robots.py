import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.extract.robots import MAX_ROBOTS_BYTES, RobotsRules

from support import HOME


def rules(*lines, agent="blogquality", end="\n"):
    return RobotsRules(end.join(lines).encode(), agent)


@pytest.mark.parametrize(
    ("name", "is_ours"),
    [
        *((n, False) for n in ("b", "Blog", "Blog*", "quality", "blogquality2", "blogquality-x")),
        *((n, True) for n in ("BlogQuality", "blogquality/9.1", "blogquality 2", "blogquality*")),
        ("blogquality/0.1 (+https://moss.test/)", True),
        ("Mozilla/5.0 (compatible; blogquality/0.1)", True),
        ("", False),
    ],
)
def test_a_group_is_ours_by_its_whole_name(name, is_ours):
    found = rules(f"User-agent: {name}", "Disallow: /a", "User-agent: *", "Disallow: /b")
    assert (found.allows(HOME + "a"), found.allows(HOME + "b")) == (not is_ours, is_ours)


@pytest.mark.parametrize("agent", ["fern", "Fern/2.0", "Mozilla/5.0 (compatible; Fern/2; +url)"])
def test_the_users_own_agent_is_known_by_its_name(agent):
    assert not rules("User-agent: fern", "Disallow: /", agent=agent).allows(HOME)
    assert rules("User-agent: blogquality", "Disallow: /", agent=agent).allows(HOME)


def test_our_groups_add_up_and_even_an_empty_one_replaces_the_star():
    star = ("User-agent: *", "Disallow: /")
    ours = ("User-agent: blogquality/1", "Disallow: /a", *star, "user agent blogquality")
    found = rules(*ours, "Dissalow /b")
    assert [found.allows(HOME + path) for path in "abc"] == [False, False, True]
    assert rules(*star, "User-agent: blogquality").allows(HOME)


def test_a_crawl_delay_is_for_the_names_above_it():
    lines = ("User-agent: fern", "Crawl-delay: 90", "User-agent: blogquality", "Disallow: /a")
    assert (rules(*lines).crawl_delay, rules(*lines, agent="fern").crawl_delay) == (0, 90)


OTHERS = ("", "# Allow: /", "Sitemap: /s", "Content-Signal: search=yes", "Crawl-delay: 1", "<p>")


@given(
    st.lists(st.tuples(st.integers(0, 6), st.sampled_from(OTHERS))),
    st.sampled_from(["\n", "\r", "\r\n"]),
)
def test_other_records_change_no_group(insertions, end):
    lines = ["User-agent: blogquality", "User-agent: fern", "Disallow: /a", "Disallow: /b"]
    lines += ["User-agent: moss", "Disallow: /c"]
    for place, line in insertions:
        lines.insert(place, line)
    found = rules(*lines, end=end)
    assert [found.allows(HOME + path) for path in "abc"] == [False, False, True]


def test_the_rule_at_the_size_limit_is_left_out_whatever_ends_the_lines():
    start = "User-agent: *\rDisallow: /a\r#".ljust(MAX_ROBOTS_BYTES - len("\rDisallow: /"), "x")
    found = rules(start, "Disallow: /long", end="\r")
    assert (found.allows(HOME + "a"), found.allows(HOME)) == (False, True)
