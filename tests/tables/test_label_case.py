"""Labels that differ in case or in the space around them are one label."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from blogquality.analysis.learning.cleansing import cleanse
from blogquality.crawling.harvest.setup import _only
from blogquality.storage.seed import Seed
from blogquality.storage.state import read_seed_list, write_seed_list
from blogquality.tables.declared import THESIS_NAMES

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def table(cli):
    labels = ["Good", "good", "GOOD", "bad", "Bad"] * 4
    frame = pd.DataFrame({"url": [f"https://b{n}.org/" for n in range(20)], "label": labels})
    frame.assign(size=[n % 7 for n in range(20)]).to_csv("t.csv", index=False)
    return pd.read_csv("t.csv")


def test_an_export_takes_every_spelling(cli, table):
    assert cli("export", "t.csv", "--only", " gOOd", "--out", "a.csv", "--json")["rows"] == 12
    for given, declared in (([], "{Bad,GOOD}"), (["--labels", "good,bad,Good"], "{bad,good}")):
        cli("export", "t.csv", *given, "--out", "a.arff")
        text = Path("a.arff").read_text()
        assert declared in text
        assert "?" not in text


def test_training_has_a_class_for_each_label(table):
    cleansed = cleanse(table, positive="BAD ", classes=["good", "BAD"])
    assert (cleansed.data.classes, list(cleansed.data.class_counts)) == (("Good", "bad"), [12, 8])
    assert cleansed.positive == 1


def test_a_harvest_takes_every_spelling():
    seeds = [Seed(str(n), None, label, n, n) for n, label in enumerate(["Good", "", "good", "bad"])]
    assert [seed.text for seed in _only(seeds, "GOOD")] == ["0", "2"]
    assert _only(seeds, "") == seeds


def test_posts_captures_and_trust_take_every_spelling(cli):
    folder = Path(shutil.copytree(STORED / "2/collection", "c"))
    seeds = read_seed_list(folder)
    write_seed_list(folder, {text: ("Fine", "fine")[n % 2] for n, text in enumerate(seeds)})
    for name in ("features.csv", "state/labels.json"):
        (folder / name).unlink(missing_ok=True)
    for name in ("a.jsonl", "a.cdxj"):
        rows = cli("export", "c", "--only", "FINE", "--out", name, "--json")["rows"]
        assert rows == cli("export", "c", "--out", name, "--json")["rows"] > 0
    trusted = cli("rank", "c", "--trust", "FINE", "--json")["trusted"]
    assert trusted == len(pd.read_csv("c/features.csv")), json.dumps(seeds)


def test_the_thesis_features_are_exported_with_url_and_label(cli):
    table = STORED / "2/table.csv"
    cli("export", table, "--features", "thesis", "--out", "a.csv")
    assert set(pd.read_csv("a.csv")) == {"url", "label", *THESIS_NAMES} & set(pd.read_csv(table))
    assert "--features" in cli("export", table, "--features", "thesis", "--out", "a.opml", status=2)
