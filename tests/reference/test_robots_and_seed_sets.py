import base64
import json

from blogquality.extract.robots import RobotsRules
from blogquality.tables.seeds import read_seeds


def test_the_119_required_robots_cases(shared):
    cases = json.loads((shared / "reference/robots/google-spec-cases.json").read_text("utf-8"))
    required = [
        (base64.b64decode(case["robots_base64"]), check)
        for case in cases
        for check in case["checks"]
        if check["protego_agrees"] and not check["google_specific"]
    ]
    assert len(required) == 119
    assert [
        c for body, c in required if RobotsRules(body, c["agent"]).allows(c["url"]) != c["allowed"]
    ] == []


def test_real_robots_files_parse(shared):
    rules = [
        RobotsRules(p.read_bytes(), "blogquality") for p in shared.glob("reference/robots/real/*")
    ]
    assert len(rules) == 116
    assert {each.allows("http://a.test/wp-admin/") for each in rules} == {True, False}


def test_real_seed_lists(shared):
    kagi = read_seeds(str(shared / "reference/seeds/kagi-smallweb.txt.xz"))
    assert len(kagi) > 36_000
    assert [seed.text for seed in kagi if not seed.url] == []
    for country, feeds in (("Germany", 5), ("Russia", 13), ("Iran", 7)):
        seeds = read_seeds(str(shared / f"reference/seeds/plenary-{country}.opml"))
        assert len([seed for seed in seeds if seed.url]) == feeds
