import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from blogquality.analysis.learning import extra_trees


@pytest.mark.parametrize(("rows", "gaps"), [(60, 0), (60, 0.2), (3_000, 0.2)])
def test_the_trees_are_those_of_scikit_learns_classifier(rows, gaps):
    chance = np.random.default_rng(1)
    x, y = chance.random((rows, 20), np.float32), chance.choice([0, 2, 3], rows)
    x[:, :10][chance.random((rows, 10)) < gaps] = np.nan
    theirs = ExtraTreesClassifier(
        5,
        criterion="entropy",
        min_samples_leaf=extra_trees.LEAST_ROWS_A_LEAF,
        max_features=extra_trees.SHARE_OF_COLUMNS,
        max_leaf_nodes=extra_trees.MAX_LEAVES,
        bootstrap=True,
        random_state=7,
    ).fit(x, y)
    ours = extra_trees.grow_trees(x, y, 5, 7)
    for own, other, sample in zip(ours, theirs, theirs.estimators_samples_, strict=True):
        assert (own.sample == sample).all()
        assert own.tree.node_count > 1
        for name in ("feature", "threshold", "value", "missing_go_to_left", "children_left"):
            np.testing.assert_array_equal(getattr(own.tree, name), getattr(other.tree_, name))
