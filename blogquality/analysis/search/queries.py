"""From any string to a query. Only double quotes mean anything: they make a phrase."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from tantivy import FieldType, Occur, Query

from blogquality.analysis.search.fields import SCHEMA, WEIGHTS, seconds
from blogquality.extract import urls
from blogquality.extract.text.stems import tokens_of
from blogquality.extract.text.words import words
from blogquality.extract.typed_urls import typed_url

_PHRASE = re.compile(r'["“„«]([^"“”„«»]*)["”“»]')
_MAX_PARTS = 48
_MAX_WORDS = 200
_OTHER_FIELDS = 0.3


@dataclass(frozen=True)
class SearchFilters:
    """The restrictions on which documents a search may find, as an index applies them."""

    language: str | None = None
    site: str | None = None
    """Covers its subdomains."""
    since: datetime | None = None
    before: datetime | None = None
    blocks: Sequence[str] = ()
    """Match only within these kinds of block."""
    documents: Sequence[int] | None = None

    @property
    def languages(self) -> list[str]:
        return (self.language or "").lower().replace(",", " ").split()

    @property
    def host(self) -> str:
        url = typed_url(self.site or "")
        return urls.site_of(url) if url else (self.site or "").lower().strip(".")


def parse_query(text: str) -> list[list[str]]:
    """Split a query into its phrases and single words, each as a list of words."""
    parts: list[list[str]] = []
    for n, piece in enumerate(_PHRASE.split(text.encode(errors="replace").decode())):
        found = words(piece)[:_MAX_WORDS]
        parts += [found] if n % 2 and found else [[word] for word in found]
    return parts[:_MAX_PARTS]


def build_query(
    parts: Sequence[Sequence[str]], rules: Sequence[str], filters: SearchFilters
) -> Query:
    """A tantivy query in which every part must occur. All parts as one phrase score extra."""
    weights = {name: WEIGHTS[name] for name in filters.blocks or WEIGHTS}
    clauses = [(Occur.Must, _anywhere(part, rules, weights)) for part in parts]
    if len(parts) > 1:
        whole = [word for part in parts for word in part][:_MAX_WORDS]
        clauses.append((Occur.Should, _anywhere(whole, rules, weights)))
    clauses += [(Occur.Must, Query.const_score_query(q, 0)) for q in _restrictions(filters)]
    return Query.boolean_query(clauses)


def _anywhere(part: Sequence[str], rules: Sequence[str], weights: Mapping[str, float]) -> Query:
    """A query for a word or phrase in any field.

    A query does not say its language, so it is stemmed by each of the stemmers in the index.
    """
    spellings = [tokens.split() for tokens in dict.fromkeys(tokens_of(part, k) for k in rules)]
    fields = [
        Query.boost_query(
            Query.disjunction_max_query([_exactly(name, t) for t in spellings]), weight
        )
        for name, weight in weights.items()
    ]
    return Query.disjunction_max_query(fields, _OTHER_FIELDS)


def _exactly(field: str, tokens: list[str]) -> Query:
    if len(tokens) > 1:
        return Query.phrase_query(SCHEMA, field, list(tokens))
    return Query.term_query(SCHEMA, field, "".join(tokens), "freq")


def _restrictions(filters: SearchFilters) -> list[Query]:
    found = []
    if filters.language:
        found.append(Query.term_set_query(SCHEMA, "language", filters.languages))
    if filters.site:
        found.append(Query.term_query(SCHEMA, "site", filters.host, "basic"))
    if filters.documents is not None:
        found.append(Query.term_set_query(SCHEMA, "id", filters.documents))
    if filters.since or filters.before:
        least = seconds(filters.since) if filters.since else 0
        most = seconds(filters.before) if filters.before else 2**62
        found.append(Query.range_query(SCHEMA, "date", FieldType.Integer, least, most, True, False))
    return found
