"""From any string to a query. Only double quotes mean anything: they make a phrase."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from tantivy import FieldType, Occur, Query, Searcher

from blogquality.analysis.search.fields import SCHEMA, WEIGHTS, seconds, spelling_term
from blogquality.extract import urls
from blogquality.extract.text.signs import DOT_NET, signed_words
from blogquality.extract.text.stems import spellings_of, tokens_of
from blogquality.extract.typed_urls import typed_url

_PHRASE = re.compile(r'["“„«]([^"“”„«»]*)["”“»]')
_ENDS_IN_NET = re.compile(r"(?<![a-z0-9])([a-z0-9]++\.net)(?![a-z])", re.I)
_MAX_PARTS = 48
_MAX_WORDS = 200
_OTHER_FIELDS = 0.3
_AS_TYPED, _AS_QUOTED = 2.0, 20.0
"""How many times as much a page scores if it has the very words, and not only other forms."""
_OTHER_LANGUAGE = 0.05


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


@dataclass(frozen=True)
class QueryPart:
    """A single word or a phrase of a query."""

    words: list[str]
    is_quoted: bool = False

    @property
    def readings(self) -> list[list[str]]:
        """The words, and their variants: "json.net" may be a host or the library Json.NET."""
        first, *rest = self.words
        if {"net", DOT_NET}.isdisjoint(rest):
            return [self.words]
        return [
            [first, *(net if word in ("net", DOT_NET) else word for word in rest)]
            for net in ("net", DOT_NET)
        ]


def parse_query(text: str) -> list[QueryPart]:
    """Split a query into its phrases and single words."""
    parts: list[QueryPart] = []
    for n, piece in enumerate(_PHRASE.split(text.encode(errors="replace").decode())):
        is_quoted = n % 2 == 1
        for m, run in enumerate([piece] if is_quoted else _ENDS_IN_NET.split(piece)):
            found = signed_words(run)[:_MAX_WORDS]
            groups = [found] if is_quoted or m % 2 else [[word] for word in found]
            parts += [QueryPart(group, is_quoted) for group in groups if group]
    return parts[:_MAX_PARTS]


def words_of_query(text: str) -> list[str]:
    """Every word that a query may match."""
    return [word for part in parse_query(text) for reading in part.readings for word in reading]


def stemmer_weights(rules: Sequence[str], own: Sequence[str]) -> dict[str, float]:
    """How much each stemmer's pages count for a word. Those of `own` have it as typed.

    Spanish rules join "Daten" with "datos". A word that only German pages have is German.
    """
    return {language: 1 if language in own or not own else _OTHER_LANGUAGE for language in rules}


def build_query(
    parts: Sequence[QueryPart], searcher: Searcher, rules: Sequence[str], filters: SearchFilters
) -> Query:
    """A tantivy query in which every part must occur. All parts as one phrase score extra."""
    fields = {name: WEIGHTS[name] for name in filters.blocks or WEIGHTS}

    def query_of(part: QueryPart) -> Query:
        spellings = spellings_of(part.words)
        own = [
            language
            for language in rules
            if all(searcher.doc_freq("spellings", spelling_term(k, language)) for k in spellings)
        ]
        query = _anywhere(part, stemmer_weights(rules, own), fields)
        factor = _AS_QUOTED if part.is_quoted else _AS_TYPED
        if not spellings:
            return Query.boost_query(query, factor)
        # Even in one language a stem joins unrelated words, such as "universe" and "university".
        spelled = [
            _any_of("spellings", (spelling_term(word, k) for k in own)) for word in spellings
        ]
        exact = _restricted(_anywhere(part, dict.fromkeys(own, factor), fields), spelled)
        return Query.disjunction_max_query([query, exact]) if own else query

    clauses = [(Occur.Must, query_of(part)) for part in parts]
    if len(parts) > 1:
        whole = [word for part in parts for word in part.words][:_MAX_WORDS]
        clauses.append((Occur.Should, query_of(QueryPart(whole))))
    return _restricted(Query.boolean_query(clauses), _restrictions(filters))


def _anywhere(part: QueryPart, stemmers: Mapping[str, float], fields: Mapping[str, float]) -> Query:
    """A query for a word or phrase in any field. The stemmers and fields come with their weights.

    A query does not say its language, so it is stemmed by each of the stemmers in the index. A stem
    counts only in that stemmer's pages: the German one of "butter" is the English one of "butte".
    """
    groups: dict[tuple[str, float], list[str]] = {}
    for reading in part.readings:
        for language, weight in stemmers.items():
            groups.setdefault((tokens_of(reading, language), weight), []).append(language)
    choices = []
    for (tokens, weight), own in groups.items():
        each = [Query.boost_query(_exactly(k, tokens.split()), weight * fields[k]) for k in fields]
        pages = [_any_of("rules", own)] if len(own) < len(stemmers) else []
        choices.append(_restricted(Query.disjunction_max_query(each, _OTHER_FIELDS), pages))
    return Query.disjunction_max_query(choices)


def _any_of(field: str, terms: Iterable[str]) -> Query:
    """For a few terms it is faster than a term set, which first reads all their postings."""
    each = (Query.term_query(SCHEMA, field, term, "basic") for term in terms)
    return Query.boolean_query([(Occur.Should, query) for query in each])


def _restricted(query: Query, conditions: Sequence[Query]) -> Query:
    """The query, for the documents that meet all conditions. These add nothing to a score."""
    musts = [query, *(Query.const_score_query(k, 0) for k in conditions)]
    return Query.boolean_query([(Occur.Must, k) for k in musts]) if conditions else query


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
