"""The models' cross-validated AUC on the corpus and on WEBSPAM, and the time to train."""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)

from blogquality.analysis.learning.cleansing import cleanse
from blogquality.analysis.learning.evaluation import cross_validate, folds
from blogquality.analysis.learning.metrics import auc
from blogquality.analysis.learning.model import KINDS
from blogquality.api.exporting import export_rows
from blogquality.tables.reading import read_table, read_tables

from harness import BIN, SHARED, crawl_corpus, need_shared

SEEDS = range(1, 6)
JUDGED = ["judged_*"]
"""The shipped models were fitted to the corpus, so their columns would give its labels away."""
RECENCY = ("*_age_days", "feed_last_*", "activity_*")
RIVALS = {
    "random forest": RandomForestClassifier(300, min_samples_leaf=2, random_state=1, n_jobs=-1),
    "extra trees": ExtraTreesClassifier(300, min_samples_leaf=2, random_state=1, n_jobs=-1),
    "gradient boosting": HistGradientBoostingClassifier(random_state=1),
}


def probabilities(data, kind, seed):
    if kind in KINDS:
        return cross_validate(data, kind, seed)[len(data.attributes)]
    found = np.zeros((len(data), len(data.classes)))
    for train, test in folds(data, seed):
        known = ~np.isnan(data.x[train]).all(axis=0)
        model = RIVALS[kind].fit(data.x[train][:, known], data.y[train])
        found[test] = model.predict_proba(data.x[test][:, known])
    return found


def report(title, aucs):
    print(f"{title:<46}{np.mean(aucs):.3f}  ({min(aucs):.3f} to {max(aucs):.3f})", flush=True)


def accuracy(corpus):
    blogs = cleanse(read_tables([corpus], JUDGED), classes=("curated", "random"))
    data, runs = blogs.data, [probabilities(blogs.data, "ensemble", seed) for seed in SEEDS]
    report("corpus, ensemble", [auc(run, data.y) for run in runs])
    for language in ("en", "zh"):
        rows = (blogs.frame["language"] == language).to_numpy()
        report(
            f"  on its {rows.sum()} blogs in {language}",
            [auc(run[rows], data.y[rows]) for run in runs],
        )
    timeless = cleanse(
        read_tables([corpus], [*RECENCY, *JUDGED]), classes=("curated", "random")
    ).data
    report(
        "  without recency", [auc(probabilities(timeless, "ensemble", s), data.y) for s in SEEDS]
    )
    shuffled = [replace(data, y=np.random.default_rng(s).permutation(data.y)) for s in SEEDS]
    report("  with shuffled labels", [auc(probabilities(d, "ensemble", 1), d.y) for d in shuffled])
    for kind in ("j48", "naive_bayes", *RIVALS):
        report(f"corpus, {kind}", [auc(probabilities(data, kind, seed), data.y) for seed in SEEDS])
    spam = cleanse(read_table(SHARED / "reference/spam/webspam-uk2007/content.arff.xz")).data
    for kind in (*KINDS, *RIVALS):
        report(f"WEBSPAM content, {kind}", [auc(probabilities(spam, kind, 1), spam.y)])


def speed(corpus, folder):
    """3,000 rows, each a corpus blog with half its cells taken from others, and noise."""
    random, frame = np.random.default_rng(1), read_table(corpus).query("label != 'extra'")
    rows = frame.sample(3_000, replace=True, random_state=1).reset_index(drop=True)
    for name in frame.columns[10:]:
        others = random.choice(frame[name].to_numpy(), len(rows))
        rows[name] = rows[name].where(random.random(len(rows)) < 0.5, others)
        if name.endswith(("_days", "_share", "_cosine")):
            rows[name] *= random.uniform(0.8, 1, len(rows))
    rows["url"] = [f"http://blog{n}.test/" for n in range(len(rows))]
    export_rows(rows, folder / "large.csv", "csv")
    for kind in KINDS:
        began = time.monotonic()
        command = [BIN / "blogquality", "train", folder / "large.csv", "--model", kind]
        subprocess.run([*command, "--out", folder / kind], check=True, stdout=subprocess.DEVNULL)
        print(
            f"train on {rows.shape[0]} x {rows.shape[1]}, {kind}: {time.monotonic() - began:.0f} s"
        )


if __name__ == "__main__":
    need_shared()
    with tempfile.TemporaryDirectory() as scratch:
        collection = Path(sys.argv[1]) if sys.argv[1:] else crawl_corpus(Path(scratch, "corpus"))
        speed(collection, Path(scratch))
        accuracy(collection)
