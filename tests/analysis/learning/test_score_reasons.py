"""The reasons for a trained model's score are sentences, for every kind of column."""

import numpy as np
import pytest

from blogquality.analysis.learning.dataset import Attribute
from blogquality.analysis.learning.reasons import reasons_for
from blogquality.features import COLUMNS


def reason(attribute, value, effect=1.0):
    return reasons_for((attribute,), np.array([value]), np.array([effect]))


@pytest.mark.parametrize(
    ("name", "value", "usual", "expected"),
    [
        (
            "judged_quality",
            0.698,
            0.41,
            "by its built-in rating as a blog to follow: 0.70 out of 1, more than the usual 0.41",
        ),
        ("feed_entry_count", 15, 15, "by the number of entries in the feed: 15, about as usual"),
        (
            "post_mean_words",
            1204.2,
            None,
            "by the mean length of the posts: 1,204 words",
        ),
        (
            "post_code_share",
            0.25,
            0.5,
            "by the share of the sampled posts that have a code listing: 25%, less than the "
            "usual 50%",
        ),
        ("commerce_has_paywall", 1, 0, "because it has a paywall"),
        ("commerce_has_paywall", 0, 0, "because it has no paywall"),
        ("commerce_has_paywall", np.nan, 0, "because it is unknown whether it has a paywall"),
        ("feed_entry_count", np.nan, 15, "because the number of entries in the feed is unknown"),
        ("stars; mine", 4, 2, "by the column “stars, mine”: 4, more than the usual 2"),
    ],
)
def test_a_number_or_a_flag(name, value, usual, expected):
    assert reason(Attribute(name, median=usual), value) == f"raised {expected}"


def test_a_text_and_one_that_the_model_never_saw():
    language = Attribute("language", ("de", "en"))
    assert reason(language, language.code_of("en"), -1) == "lowered by its language: “en”"
    assert reason(language, language.code_of("fi")) == (
        "raised because its language is unknown or new to the model"
    )
    assert reason(language, 0, effect=0) == "no column moved the score"


def test_every_flag_has_words_of_its_own():
    flags = [Attribute(column.name) for column in COLUMNS if column.type is bool]
    assert [k.name for k in flags if not reason(k, 0).startswith("raised because")] == []
