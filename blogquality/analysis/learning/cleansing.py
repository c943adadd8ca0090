"""From a table to a data set, with an account of all that was left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from blogquality.analysis.learning.dataset import (
    Dataset,
    Ints,
    as_text,
    attribute_of,
    encode,
    values_of,
)
from blogquality.analysis.learning.gain import uncertainty_coefficient
from blogquality.analysis.learning.labels import likely_positive
from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.storage.labels import label_key, spellings_of
from blogquality.tables.declared import (
    BY_NAME,
    IDENTIFYING,
    OF_A_MODEL,
    OF_THE_CRAWL,
    thesis_columns,
)
from blogquality.utils.messages import counted, listed

MIN_ROWS = 10
MIN_CLASS_SITES = 3
_MAX_CLASSES = 50
_LEAK_THRESHOLD = 0.95
_PLATFORM_SITES = 10
_SITE_COLUMNS = ("url", "site", "host", "domain", "hostid")
_ID_NAME = re.compile(r"(?:.*[_ -]|host|site|row|blog|doc)?id|index|row|rank|unnamed: \d+", re.I)


@dataclass
class CleansedTable:
    """A table made ready for training: its data set, and an account of what was left out."""

    data: Dataset
    target: str
    positive: int
    frame: pd.DataFrame
    """The rows that were kept, with all their columns."""
    dropped: dict[str, list[str]]
    """Column names by the reason for dropping them."""
    notes: list[str]
    warnings: list[str]


def cleanse(
    frame: pd.DataFrame,
    target: str | None = None,
    positive: str | None = None,
    classes: Sequence[str] = (),
    features: str = "all",
) -> CleansedTable:
    """Keep the labelled rows and the columns fit to learn from, and encode them as numbers.

    `features` is `all`, `measured` (without the shipped judgement) or `thesis`.
    No step here picks a column by the labels, so none has to be repeated inside the folds.
    """
    target, warnings = _target(frame, target), frame.attrs.get("warnings", [])
    notes: list[str] = []
    frame = frame.assign(**{target: _spelt_alike(frame[target])})
    declared = values_of(frame[target])
    spellings = spellings_of(declared)
    classes = list(dict.fromkeys(spellings.get(label_key(name), name) for name in classes))
    positive = positive and spellings.get(label_key(positive), positive)
    frame = _labelled_rows(frame, target, classes, notes)
    labels = as_text(frame[target])
    # Weka counts a declared class without rows, and J48's least branch size depends on that count.
    unused = set(declared) - set(labels) if not notes else set()
    names = tuple(name for name in declared if name in unused or (labels == name).any())

    dropped: dict[str, list[str]] = {}
    attributes = []
    candidates = frame.drop(columns=target)
    if features == "thesis":
        candidates = candidates[thesis_columns(candidates)]
        notes.append(f"Only the thesis's {counted(candidates.shape[1], 'column')} are considered.")
    for name, column in candidates.items():
        reason = _reason_to_drop(name, column)
        if not reason and features == "measured" and name.startswith("judged_"):
            reason = "the shipped judgement (--features all keeps it)"
        if reason:
            dropped.setdefault(reason, []).append(name)
        else:
            attributes.append(attribute_of(name, column))
    if not attributes:
        raise UserError("no column is left to learn from: all are constant, empty or identifiers")
    y = labels.map({name: n for n, name in enumerate(names)}).to_numpy(np.intp)
    data = Dataset(tuple(attributes), encode(frame, attributes), names, y, _sites(frame, target))
    warnings = warnings + _warnings(data, target)
    return CleansedTable(data, target, _positive(data, positive), frame, dropped, notes, warnings)


def _target(frame: pd.DataFrame, given: str | None) -> str:
    by_lower = {name.lower(): name for name in frame}
    if given:
        if given.lower() not in by_lower:
            raise UserError(f"the table has no column {given}; name one of its columns as --target")
        return given if given in frame else str(by_lower[given.lower()])
    if usual := by_lower.get("label") or by_lower.get("class"):
        return str(usual)
    if frame.attrs.get("last_is_class"):
        return str(frame.columns[-1])
    raise UserError("the table has no column label; name the column to predict with --target")


def _spelt_alike(labels: pd.Series) -> pd.Series:
    """Labels such as `Good` and `good` become one class, in the spelling that comes first."""
    if pd.api.types.is_numeric_dtype(labels):
        return labels
    spellings = spellings_of(map(str, [*labels.dropna().unique(), *values_of(labels)]))
    if len(spellings) == len(values_of(labels)):
        return labels
    return labels.astype(object).map(lambda k: spellings.get(label_key(str(k))), "ignore")


def _labelled_rows(
    frame: pd.DataFrame, target: str, classes: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    labels = as_text(frame[target])
    present = sorted(labels.dropna().unique())
    if not present:
        raise UserError(f"no row has a {target}; crawl each list with --label, or label the seeds")
    if unknown := [name for name in classes if name not in present]:
        raise UserError(f"no row has the {target} {unknown[0]}; there are {listed(present)}")
    if len(present) > _MAX_CLASSES and not classes and 3 * len(present) > len(frame):
        raise UserError(f"{target} has {len(present)} values, so it is no label; choose --target")
    wanted = list(classes) or present
    if len(wanted) < 2:
        raise UserError(
            f"every row has the {target} {wanted[0]}; a model needs two classes: add a list"
        )
    site_counts = pd.Series(_sites(frame, target)).groupby(labels.to_numpy()).nunique()
    rare = [name for name in wanted if site_counts[name] < MIN_CLASS_SITES]
    kept = labels.isin(set(wanted) - set(rare))
    if len(wanted) - len(rare) < 2 or kept.sum() < MIN_ROWS:
        counts = listed([f"{site_counts[name]} {name}" for name in wanted])
        raise UserError(
            f"too few rows ({counts} sites); training needs {MIN_ROWS} rows, "
            f"and {MIN_CLASS_SITES} sites in each of two classes"
        )
    left_out = {
        f"without a {target}": labels.isna(),
        "of other classes": labels.isin(set(present) - set(wanted)),
        f"of classes with under {MIN_CLASS_SITES} sites ({listed(rare)})": labels.isin(rare),
    }
    for why, rows in left_out.items():
        if rows.any():
            notes.append(f"Left out {counted(rows.sum(), 'row')} {why}.")
    return frame[kept].reset_index(drop=True)


def _reason_to_drop(name: str, column: pd.Series) -> str | None:
    known, distinct = column.count(), column.nunique()
    is_text = not pd.api.types.is_numeric_dtype(column)
    # Other data has such names too, as a nominal `seed` of soybeans.
    if name in IDENTIFYING and (column.dtype != "category" or distinct > 0.5 * known):
        return "identifier"
    if name in OF_THE_CRAWL:
        return "about the crawl"
    if name in (*OF_A_MODEL, "label") or re.search(r"trust.?rank", name, re.I):
        return "another label or score"
    if distinct < 2:
        return "constant" if known else "empty"
    if name not in BY_NAME and (
        (is_text and distinct > 0.5 * known and (distinct > 20 or distinct == known))
        or (_ID_NAME.fullmatch(name) and (distinct == known or name.lower().endswith("id")))
    ):
        return "identifier"
    return None


def _sites(frame: pd.DataFrame, target: str) -> Ints:
    """Number each row's site, so that cross-validation can keep a site on one side.

    A site is a registered domain, or a blog where many share a domain. In a table without URLs,
    equal rows are one site.
    """
    lower = {name.lower(): name for name in frame}
    column = next((lower[name] for name in _SITE_COLUMNS if name in lower), None)

    def row_hashes() -> pd.Series:
        return pd.util.hash_pandas_object(frame.drop(columns=target), index=False).astype(str)

    if column is None or column == target:
        return np.asarray(pd.factorize(row_hashes())[0])
    names = as_text(frame[column])
    keys = [_site_keys(text) for text in (names.fillna(row_hashes()) if names.hasnans else names)]
    domains, hosts, blogs = (pd.Series(each) for each in zip(*keys, strict=True))
    # The public suffix list knows some hosts of blogs, but not all.
    sites = domains.where(hosts.groupby(domains).transform("nunique") <= _PLATFORM_SITES, hosts)
    is_all_one_host = hosts.nunique() < MIN_CLASS_SITES
    return np.asarray(pd.factorize(blogs if is_all_one_host else sites)[0])


def _site_keys(text: str) -> tuple[str, str, str]:
    if url := typed_url(text):
        host = urls.site_of(url)
        return urls.domain_of(urls.host_of(url)) or host, host, urls.identity(url)
    return text, text, text


def _positive(data: Dataset, given: str | None) -> int:
    counts = {name: n for name, n in zip(data.classes, data.class_counts, strict=True) if n}
    if given is not None and given not in counts:
        raise UserError(f"no class {given} to take as positive; there are {listed(list(counts))}")
    return data.classes.index(given or likely_positive(counts))


def _warnings(data: Dataset, target: str) -> list[str]:
    leaking = [
        attribute.name
        for n, attribute in enumerate(data.attributes)
        if uncertainty_coefficient(data.x[:, n], data.y, attribute.values is not None)
        >= _LEAK_THRESHOLD
    ]
    warnings = []
    if leaking:
        warnings.append(
            f"{listed(leaking)} alone {'gives' if len(leaking) == 1 else 'give'} the {target} "
            "away. If that is a leak, train again with --drop."
        )
    if mixed := int((pd.Series(data.y).groupby(data.sites).nunique() > 1).sum()):
        warnings.append(f"{mixed} of the sites have rows in more than one class.")
    return warnings
