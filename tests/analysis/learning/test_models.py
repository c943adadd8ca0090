from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from blogquality.analysis.learning import gain, metrics
from blogquality.analysis.learning.cleansing import cleanse
from blogquality.analysis.learning.dataset import Attribute, Dataset
from blogquality.analysis.learning.ensemble import Ensemble
from blogquality.analysis.learning.evaluation import cross_validate, folds
from blogquality.analysis.learning.forest import Forest
from blogquality.analysis.learning.j48 import J48
from blogquality.analysis.learning.model import KINDS, Model
from blogquality.tables.reading import read_table

from support import write_blogs


def numbers(x, y):
    attributes = tuple(Attribute(f"a{n}") for n in range(x.shape[1]))
    return Dataset(attributes, x, ("no", "yes"), y.astype(int), np.arange(len(y)))


def logistic(rows, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4))
    chance = 1 / (1 + np.exp(2 - 2 * x[:, 0]))
    return numbers(x, random.random(rows) < chance), chance


def test_the_plain_forest_votes_as_scikit_learns_does():
    data, _ = logistic(200, 1)
    data.x[::5, 0] = np.nan
    rules = {"min_samples_leaf": 4, "max_features": 1 / 3, "max_leaf_nodes": 256, "bootstrap": True}
    theirs = ExtraTreesClassifier(10, criterion="entropy", random_state=1, **rules)
    theirs.fit(data.x[:, :4], data.y)
    forest, _ = Forest.fit(data.x, data, [np.arange(4)], 10, 1)
    new = logistic(100, 2)[0].x
    new[::3, :2] = np.nan
    assert forest.traverse(new)[0] == pytest.approx(theirs.predict_proba(new), abs=1e-4)


def test_the_default_models_scores_are_calibrated():
    new, truth = logistic(2_000, 2)
    scores = Ensemble.fit(logistic(1_500, 1)[0], 1, quick=True).predict_proba(new.x)[:, 1]
    assert np.abs(scores - truth).mean() < 0.05


@pytest.mark.parametrize("kind", KINDS)
def test_missing_is_not_zero(kind):
    y = np.arange(200) % 4 == 0
    data = numbers(np.where(y, 0, 5 + np.arange(200) % 7)[:, None].astype(float), y)
    data.x[100::3] = np.nan
    zero, unknown = (
        KINDS[kind].fit(data, 1, quick=True).predict_proba(np.array([[0], [np.nan]]))[:, 1]
    )
    assert zero > 0.7 > 0.45 > unknown


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_scores_the_same_from_its_file_and_names_the_cause(tmp_path, kind):
    frame = read_table(write_blogs(tmp_path / "t.csv"))
    model = Model.train(cleanse(frame), kind, 1)
    model.save(tmp_path / "model.json")
    scored = Model.load(tmp_path).score(frame)
    assert scored == model.score(frame)
    best, worst = frame["feed_entry_count"].idxmax(), frame["feed_entry_count"].idxmin()
    assert scored[best][1].startswith("raised by the number of entries in the feed: ")
    assert scored[worst][1].startswith("lowered by the number of entries in the feed: ")
    assert model.score_one(frame.iloc[best].to_dict()) == scored[best]


def test_j48_mixes_its_branches_for_a_missing_value():
    data = numbers(np.arange(20.0)[:, None], np.arange(20) >= 15)
    tree = J48.fit(data, 1)
    assert tree.text(data.attributes, data.classes) == "a0 <= 14: no (15.0)\na0 > 14: yes (5.0)"
    assert tree.predict_proba(np.array([[3], [14.5], [np.nan]]))[:, 1] == pytest.approx(
        [0, 1, 0.25]
    )


def test_folds_are_stratified_and_keep_each_site_on_one_side(tmp_path):
    def url(row):
        n = int(row["title"].split()[1])
        return f"https://{'www' if n < 40 else 'blog'}.site{n % 40}.co.uk/{n}"

    data = cleanse(read_table(write_blogs(tmp_path / "t.csv", 80, url=url))).data
    splits = folds(data, 1)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(80))
    for train, test in splits:
        assert not set(train % 40) & set(test % 40)
        assert data.y[test].tolist().count(1) == 4


def test_selection_inside_the_folds_finds_nothing_in_noise():
    random = np.random.default_rng(1)
    data = numbers(random.normal(size=(40, 100)), np.arange(40) % 2)
    assert metrics.auc(cross_validate(data, "naive_bayes", 1, [5])[5], data.y) < 0.65
    # Chosen on all rows, the best five columns seem to predict these labels well.
    leaked = data.columns([n for n, _ in gain.rank(data)[:5]])
    assert metrics.auc(cross_validate(leaked, "naive_bayes", 1)[5], data.y) > 0.7


def test_metrics_agree_with_scikit_learn_and_repeated_sites_widen_the_intervals():
    data, chance = logistic(400, 3)
    probabilities = np.c_[1 - chance, chance].round(1)
    summary = metrics.summarise(data, probabilities, 1, 1)
    assert summary["auc"]["value"] == pytest.approx(
        roc_auc_score(data.y, probabilities[:, 1]), abs=1e-4
    )
    expected = balanced_accuracy_score(data.y, probabilities.argmax(axis=1))
    assert summary["balanced_accuracy"]["value"] == pytest.approx(expected, abs=1e-4)

    copies = data.rows(np.tile(np.arange(400), 9))
    apart = replace(copies, sites=np.arange(3_600))
    same, narrow = (
        metrics.summarise(d, np.tile(probabilities, (9, 1)), 1, 1)["auc"] for d in (copies, apart)
    )
    assert same == summary["auc"]
    assert 2 * (narrow["high"] - narrow["low"]) < same["high"] - same["low"]
