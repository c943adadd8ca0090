"""Fit the shipped judgement, and measure it by cross-validation.

Usage: judgement.py [--write] [--list] [--quick] [DIR]

`--write` replaces the package's weights.json. `--list` shows the top 20 and the blogs that are set
aside wrongly. `--quick` keeps the shipped model of style, and skips the trial with few labels.
DIR keeps the crawls and their columns for the next run.
"""

import base64
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import StratifiedKFold

from blogquality.analysis.learning.cleansing import cleanse
from blogquality.analysis.learning.model import Model
from blogquality.features import COLUMNS
from blogquality.features.judgement import weights as stored
from blogquality.features.judgement.inputs import INPUTS
from blogquality.features.judgement.judge import (
    COLUMNS_READ,
    SUSPECTED,
    deviation,
    favour,
    judge,
    scaled,
)
from blogquality.features.judgement.topics import shipped_topics
from blogquality.features.writing.columns import machine_style
from blogquality.features.writing.reading import reading_of
from blogquality.features.writing.style import SIZE, style_vector
from blogquality.tables.reading import read_table

from harness import SHARED, crawl_command, need_shared, parsed_blogs, read_csv

CORPUS = SHARED / "corpus"
SEEDS = {"blogs": "blogs.tsv", "contrast": "contrast/blogs.tsv", "everyday": "everyday/blogs.tsv"}
FOLDS, DRAWS, RESAMPLES = 10, 3, 500
STRENGTHS = {"spam": 1.5, "machine": 2.0, "writing": 1.5, "quality": 4.0}
"""How hard each model's weights are held to their priors."""
DATED = ("writing_daily_words",)
"""The inputs of the models for spam and for machines that rest on any date."""


def style_matrix(texts):
    vectors = [style_vector(*each) for each in zip(texts.text, texts.language, strict=True)]
    places, values = (np.concatenate(part) for part in zip(*vectors, strict=True))
    starts = np.cumsum([0, *(len(each) for each, _ in vectors)])
    return sparse.csr_matrix((values, places, starts), (len(vectors), SIZE))


def style_model():
    """Reports on the model of style, and gives its weights. It sees no blog and no test text."""
    train, test = (
        pd.read_json(SHARED / f"reference/machine-text/{part}.jsonl.xz", lines=True)
        for part in ("train", "test")
    )
    x, y = style_matrix(train), (train.label == "machine").to_numpy()

    def fit(rows):
        return LogisticRegression(C=10, solver="liblinear", random_state=1).fit(x[rows], y[rows])

    model = fit(np.arange(len(y)))
    scores = model.decision_function(style_matrix(test))
    print(f"style, test part: AUC {roc_auc_score(test.label == 'machine', scores):.3f}")
    print("  by language:", by_group(test.language, test.label == "machine", scores))
    left_out, flagged = {}, {"test part": scores[test.domain.str.contains("toefl")]}
    for source in sorted(set(train.source[train.language == "en"])):
        both = pd.concat([train, test]).query("source == @source and language == 'en'")
        own = fit((train.source != source).to_numpy()).decision_function(style_matrix(both))
        left_out[source.split("/")[0]] = round(roc_auc_score(both.label == "machine", own), 3)
        if (is_toefl := both.domain.str.contains("toefl")).any():
            flagged["source left out"] = own[is_toefl]
    print("  each English source left out:", left_out)
    print("  non-native essays over 0.5:", {k: f"{(v > 0).mean():.1%}" for k, v in flagged.items()})
    return model.coef_[0].astype("<f2"), round(float(model.intercept_[0]), 4)


def measured_blogs(folder, style):
    """A row for each blog of the three corpora, with its labels."""
    if not (kept := folder / "rows.json").exists():
        kept.write_text(json.dumps([k for name in SEEDS for k in measure(folder / name, style)]))
    rated = (CORPUS / "ratings.tsv", CORPUS / "everyday/ratings.tsv")
    ratings = {row["url"]: row for path in rated for row in read_csv(path, "\t")}
    seeds = {row["url"]: row for path in SEEDS.values() for row in read_csv(CORPUS / path, "\t")}
    rows = json.loads(kept.read_text())
    for row in rows:
        rated = ratings.get(row["seed"], defaultdict(str))
        row["kind"], row["topic"] = rated["kind"], rated["topic"]
        row["rating"] = float(rated["writing"]) if rated["writing"] else None
        row["label"], note = seeds[row["seed"]]["label"], seeds[row["seed"]].get("note") or ""
        row["is_machine"] = note.startswith("kind=llm") or row["kind"] == "machine"
        row["is_spam"] = row["label"] == "spam" or row["is_machine"]
    return rows


def measure(collection, style):
    """Crawls the corpus that the collection is named after, unless that has been done."""
    name, by_name = collection.name, {column.name: column for column in COLUMNS}
    if not collection.exists():
        sites = [] if name == "blogs" else ["--sites", CORPUS / name]
        crawl = crawl_command(CORPUS / SEEDS[name], collection, "-s", "DOWNLOAD_DELAY=0")
        subprocess.run([SHARED / "bin/miniweb", *sites, "--", *crawl], check=True)
    listed = {row["url"]: row for row in read_csv(collection / "features.csv")}
    for blog in parsed_blogs(collection):
        row = {k: listed[blog.url][k] for k in ("seed", "generator")}
        wanted = {*COLUMNS_READ, "language", "writing_form"} - {"writing_machine_style"}
        row |= {k: by_name[k].value(blog) for k in sorted(wanted)}
        row["writing_machine_style"] = machine_style(reading_of(blog), style)
        yield row | {"corpus": name, "topic_found": shipped_topics().of(reading_of(blog))}


def scale_of(model, each, rows):
    """An input's mean, spread and neutral deviation, as `scaled` takes them."""
    if each.prior is not None:
        return 0, 1, 0
    known = [row for row in rows if row[each.column] is not None]
    curved = [each.curve(row[each.column]) for row in known]
    scale = np.mean(curved), np.std(curved) or 1
    usual = np.mean([deviation(each, k[each.column], *scale) for k in known])
    return *scale, usual if usual * favour(model, each) > 0 else 0


def fit_model(name, rows, targets):
    """A logistic regression whose weights keep their signs. A target may be any share."""
    inputs = INPUTS[name]
    scales = [scale_of(name, each, rows) for each in inputs]
    x = np.array(
        [[scaled(name, k, row, s) for k, s in zip(inputs, scales, strict=True)] for row in rows]
    )
    y, prior = np.array(targets, float), np.array([k.prior or 0.1 * k.sign for k in inputs])
    strength = np.array([STRENGTHS[name] / (1 if k.prior is None else 2) for k in inputs])

    def loss(p):
        logits, drift = x @ p[1:] + p[0], p[1:] - prior
        error = expit(logits) - y
        total = (np.logaddexp(0, logits) - y * logits).sum() + strength @ drift**2 / 2
        return total, np.r_[error.sum(), x.T @ error + strength * drift]

    bounds = [(None, None), *((0, None) if k.sign > 0 else (None, 0) for k in inputs)]
    best = minimize(loss, np.r_[0, prior], jac=True, bounds=bounds).x
    terms = zip(inputs, best[1:], scales, strict=True)
    return {
        "intercept": round(best[0], 4),
        "terms": {k.column: [round(float(n), 4) for n in (w, *scale)] for k, w, scale in terms},
    }


def fit(rows):
    people = [row for row in rows if not row["is_spam"]]
    written = [k for k in rows if k["is_machine"] or not k["is_spam"] or k["kind"] == "spam"]
    rated = [row for row in people if row["rating"]]
    weights = {
        "spam": fit_model("spam", rows, [row["is_spam"] for row in rows]),
        "machine": fit_model("machine", written, [row["is_machine"] for row in written]),
        "writing": fit_model("writing", rated, [(row["rating"] - 1) / 4 for row in rated]),
        "quality": {"intercept": 0, "terms": defaultdict(lambda: (0, 0, 1, 0))},
    }
    listed = [row for row in people if row["label"] in ("curated", "random")]
    listed = [row | {"judged_writing": judge(row, weights).writing} for row in listed]
    is_curated = [row["label"] == "curated" for row in listed]
    return weights | {"quality": fit_model("quality", listed, is_curated)}


def cross_validated(rows, draw):
    """Each blog as the models judge it that were fitted without it."""
    results, folds = [None] * len(rows), StratifiedKFold(FOLDS, shuffle=True, random_state=draw)
    for train, test in folds.split(rows, [row["label"] for row in rows]):
        weights = fit([rows[n] for n in train])
        for n in test:
            found, undated = (judge(rows[n] | k, weights) for k in ({}, dict.fromkeys(DATED)))
            results[n] = {f"judged_{k}": v for k, v in vars(found).items() if k != "effects"}
            results[n]["undated_spam"] = undated.spam
    return pd.concat([pd.DataFrame(rows), pd.DataFrame(results)], axis=1)


def by_group(groups, truth, scores):
    frame = pd.DataFrame({"group": list(groups), "truth": list(truth), "score": list(scores)})
    return {
        f"{name} ({own.truth.sum()} of {len(own)})": round(roc_auc_score(own.truth, own.score), 3)
        for name, own in frame.groupby("group")
        if own.truth.nunique() > 1
    }


def scored(blogs):
    """A blog without a score counts as 0, so that to abstain is no gain."""
    scores = ("_spam", "_machine", "_writing", "_quality")
    return blogs.fillna({name: 0 for name in blogs if name.endswith(scores)})


def figures(blogs):
    """On the corpora other than `everyday`."""
    b = scored(blogs[blogs.corpus != "everyday"])
    written, rated = b[b.is_machine | ~b.is_spam], b[b.rating.notna()]
    uncurated, listed = b[b.label != "curated"], b[b.label.isin(["curated", "random"])]
    topical, kinds = b[~b.topic.isin(["", "none"])], b[b.kind != ""]
    alarms, found, _ = roc_curve(b.is_spam, b.judged_spam)
    is_suspected = b.judged_kind.isin(["spam", "machine"])
    return {
        "spam, AUC": roc_auc_score(b.is_spam, b.judged_spam),
        "spam found at 2% false alarms": found[alarms <= 0.02].max(),
        "spam with dates hidden, AUC": roc_auc_score(b.is_spam, b.undated_spam),
        f"spam suspected, at {SUSPECTED}": is_suspected[b.is_spam].mean(),
        "people suspected": is_suspected[~b.is_spam].mean(),
        "spam, Brier score": ((b.judged_spam - b.is_spam) ** 2).mean(),
        "machine against people, AUC": roc_auc_score(written.is_machine, written.judged_machine),
        "writing, Spearman": spearmanr(rated.rating, rated.judged_writing)[0],
        "writing among people, Spearman": spearmanr(
            *(rated[~rated.is_spam][k] for k in ("rating", "judged_writing"))
        )[0],
        "quality, uncurated people above spam": roc_auc_score(
            ~uncurated.is_spam, uncurated.judged_quality
        ),
        "quality, curated above random": roc_auc_score(
            listed.label == "curated", listed.judged_quality
        ),
        "topic right": (topical.topic == topical.topic_found).mean(),
        "kind right": (kinds.kind == kinds.judged_kind).mean(),
    }


def report_on_everyday(draws):
    """Each figure is the mean of the draws, with a 95% interval from resampling the blogs."""
    draws = [scored(blogs) for blogs in draws]
    b, scores = draws[0], np.array([blogs.judged_writing for blogs in draws])
    rating, is_right = b.rating.to_numpy(float), (b.topic == b.topic_found).to_numpy()
    is_everyday, is_english = b.corpus == "everyday", b.language == "en"
    is_rated, has_topic = b.rating.notna(), ~b.topic.isin(["", "none"])
    programmers = np.flatnonzero(~is_everyday & (b.topic == "programming") & (b.rating >= 4))

    def agreement(rows):
        return np.mean([spearmanr(rating[rows], each[rows])[0] for each in scores])

    def middle(rows):
        return np.median(scores[:, rows], axis=1).mean()

    print("programmers rated 4 or more, median:", with_interval(middle, programmers))
    for name, chosen in (("all", True), ("English", is_english), ("others", ~is_english)):
        print(f"everyday, {name}:")
        for what, statistic, rows in (
            ("writing, Spearman", agreement, is_rated),
            ("writing among people, Spearman", agreement, is_rated & ~b.is_spam),
            ("rated 3.75 or more, median", middle, b.rating >= 3.75),
            ("topic right", lambda rows: is_right[rows].mean(), has_topic),
        ):
            print(
                f"  {what}:", with_interval(statistic, np.flatnonzero(rows & is_everyday & chosen))
            )
    suspected = np.mean([k.judged_kind.isin(["spam", "machine"]) for k in draws], axis=0)
    for what, rows in (
        ("everyday farms", is_everyday & b.is_spam),
        ("everyday people", is_everyday & ~b.is_spam),
        ("people of all corpora", ~b.is_spam),
    ):
        print(f"{what} suspected: {suspected[rows].sum():.1f} of {rows.sum()}")


def with_interval(statistic, rows):
    resampled = np.random.default_rng(1).choice(rows, (RESAMPLES, len(rows)))
    low, high = np.nanpercentile([statistic(each) for each in resampled], [2.5, 97.5])
    return f"{statistic(rows):.3f} ({low:.2f} to {high:.2f}; {len(rows)} blogs)"


def few_labels(folder, blogs):
    """`train` on 12 random labels, tested on the rest. The judgement is the cross-validated one."""
    frame = read_table(folder / "blogs")
    frame = frame.drop(columns=["label", *frame.filter(like="judged_").columns])
    scores = ["judged_spam", "judged_machine", "judged_writing", "judged_quality"]
    frame = frame.merge(blogs[["seed", "label", *scores]], on="seed")
    frame = frame.query("label in ('curated', 'random')")
    earlier = [k for k in frame if not k.startswith(("judged_", "writing_", "lifetime_"))]
    random, results = np.random.default_rng(1), []
    while len(results) < 60:
        is_known = np.isin(np.arange(len(frame)), random.choice(len(frame), 12, replace=False))
        known, rest = frame[is_known], frame[~is_known]
        if 3 <= (known.label == "curated").sum() <= 9:
            answers = {"the judgement alone": rest.judged_quality.fillna(0)}
            for name, columns in (("train without it", earlier), ("train", list(frame))):
                model = Model.train(cleanse(known[columns]), "ensemble", 1)
                answers[name] = model.predict_scores(rest)
            results.append(
                {k: roc_auc_score(rest.label == "curated", v) for k, v in answers.items()}
            )
    print("AUC with 12 labels, mean of 60 draws:", pd.DataFrame(results).mean().round(3).to_dict())


def list_blogs(blogs):
    shown = [
        "seed",
        "label",
        "kind",
        "rating",
        "judged_kind",
        "judged_spam",
        "judged_machine",
        "judged_quality",
    ]
    is_aside = blogs.judged_kind.isin(["spam", "machine", "placeholder"])
    is_due = blogs.is_spam | (blogs.kind == "placeholder")
    for part in (blogs.nlargest(20, "judged_quality"), blogs[is_aside != is_due]):
        print(part[shown].round(2).to_string(index=False))
    print(pd.crosstab(blogs.kind, blogs.judged_kind.fillna("")))


def main() -> None:
    need_shared()
    is_quick = "--quick" in sys.argv
    style = stored.style_weights() if is_quick else style_model()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(next((k for k in sys.argv[1:] if not k.startswith("--")), scratch))
        folder.mkdir(exist_ok=True)
        rows = measured_blogs(folder, (style[0].astype(float), style[1]))
        draws = [cross_validated(rows, draw) for draw in range(DRAWS)]
        blogs = draws[0]
        blogs.to_csv(folder / "cross-validated.csv", index=False)
        # With `--write`, the crawl's columns are those of other weights.
        if not is_quick and "--write" not in sys.argv:
            few_labels(folder, blogs)
    print(pd.DataFrame(map(figures, draws)).mean().round(3).to_string())
    report_on_everyday(draws)
    for score, truth in (("judged_spam", "is_spam"), ("judged_machine", "is_machine")):
        own = blogs[blogs[truth] | ~blogs.is_spam]
        for group in ("generator", "language"):
            print(f"{score} by {group}:", by_group(own[group], own[truth], own[score].fillna(0)))
    if "--list" in sys.argv:
        list_blogs(blogs)
    if "--write" in sys.argv:
        packed = {
            "weights": base64.b64encode(style[0].astype("<f2").tobytes()).decode(),
            "intercept": style[1],
        }
        weights = {"format": stored.FORMAT, **fit(rows), "style": packed}
        Path(stored.__file__).with_name(stored.FILE).write_text(
            json.dumps(weights, indent=1) + "\n"
        )


if __name__ == "__main__":
    main()
