"""Whether importance tells home pages that link to a new feed entry from those with none."""

from collections import Counter
from itertools import pairwise

from sklearn.metrics import roc_auc_score

from blogquality.extract import urls

from histories import histories


def paths(addresses) -> set[str]:
    return {urls.path_of(url).rstrip("/") for url in addresses if url}


def labelled(history):
    """The label, the importance and the words that differ, for each version that has a label."""
    for (old, new), importance in zip(pairwise(history.home), history.importances(), strict=True):
        feeds = [history.feed_at(capture.captured_at) for capture in (old, new)]
        if None not in feeds:
            before, after = (paths(entry.link for entry in feed.entries) for feed in feeds)
            is_linked = bool((after - before) & paths(link.url for link in new.page.links))
            if is_linked or after <= before:
                one, other = Counter(old.page.words), Counter(new.page.words)
                yield is_linked, importance, (one - other).total() + (other - one).total()


if __name__ == "__main__":
    labels, ours, sizes = zip(*(row for h in histories() for row in labelled(h)), strict=True)
    print(
        f"{len(labels)} versions, {sum(labels)} with a new entry: "
        f"AUC {roc_auc_score(labels, ours):.3f}, "
        f"by the size of a text diff {roc_auc_score(labels, sizes):.3f}"
    )
