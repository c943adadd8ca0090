import re
from functools import cache

import pytest

from blogquality.analysis.learning import gain
from blogquality.analysis.learning.cleansing import cleanse
from blogquality.analysis.learning.evaluation import cross_validate
from blogquality.analysis.learning.j48 import J48
from blogquality.tables.reading import read_table

SETS = (
    "weather.nominal weather.numeric contact-lenses iris labor vote diabetes glass ionosphere "
    "credit-g soybean"
).split()


@cache
def dataset(path):
    return cleanse(read_table(path)).data


def load(shared, name, result):
    folder = shared / "reference/spam/weka"
    return dataset(folder / f"{name}.arff"), (folder / f"expected/{name}.{result}.txt").read_text()


def percent_right(data, probabilities):
    return 100 * (probabilities.argmax(axis=1) == data.y).mean()


@pytest.mark.parametrize("name", SETS)
def test_j48_gives_wekas_tree_and_predictions(shared, name):
    data, printed = load(shared, name, "j48")
    tree = J48.fit(data, 1)
    assert (
        tree.text(data.attributes, data.classes)
        == re.search(r"-{18}\n\n(.*?)\n\n", printed, re.S)[1]
    )
    on_training = float(re.search(r"Correctly Classified Instances +\d+ +([\d.]+)", printed)[1])
    assert percent_right(data, tree.predict_proba(data.x)) == pytest.approx(on_training, abs=1e-3)


@pytest.mark.parametrize("name", SETS)
def test_information_gain_is_wekas(shared, name):
    data, printed = load(shared, name, "infogain")
    wekas = {n: float(bits) for bits, n in re.findall(r"^ *([\d.]+) +\d+ (\S+)$", printed, re.M)}
    ours = {data.attributes[n].name: bits for n, bits in gain.rank(data)}
    assert ours == pytest.approx({n: wekas[n] for n in ours}, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "wekas"), [("iris", 96), ("vote", 90.1), ("diabetes", 76.3), ("credit-g", 75.4)]
)
def test_naive_bayes_is_near_wekas(shared, name, wekas):
    data, _ = load(shared, name, "naivebayes")
    probabilities = cross_validate(data, "naive_bayes", 1)[len(data.attributes)]
    assert percent_right(data, probabilities) == pytest.approx(wekas, abs=2)


def test_the_label_in_disguise_draws_a_warning(shared):
    cleansed = cleanse(
        read_table(shared / "reference/spam/webspam-uk2007/obvious-with-hostid.arff.xz")
    )
    assert cleansed.dropped["identifier"] == ["hostid"]
    assert cleansed.warnings[0].startswith("assessmentscore alone gives")
