"""The leading columns, which say what blog a row is."""

from blogquality.extract.html.engines import ENGINES
from blogquality.extract.text.language import COMMON_LANGUAGES
from blogquality.features.column import Column, Group, Measure, unmeasured


def _text(name: str, meaning: str, measure: Measure, values: tuple[str, ...] = ()) -> Column:
    return Column(name, str, "", meaning, measure, values=values)


IDENTITY = Group(
    "Identity",
    "`seed` and `label` come from the seed list.",
    (
        _text("url", "The home page, after redirects.", lambda b: b.url),
        unmeasured("seed", str, "", "The seed as it was written."),
        unmeasured("label", str, "", "The seed's label."),
        _text(
            "captured_at",
            "When the home page was fetched, in UTC.",
            lambda b: f"{b.captured_at:%Y-%m-%dT%H:%M:%SZ}",
        ),
        _text("title", "The home page's title.", lambda b: (b.home.title or "")[:1000]),
        _text(
            "language",
            "ISO 639-1 code, detected from the posts.",
            lambda b: b.language,
            COMMON_LANGUAGES,
        ),
        _text(
            "generator", "The blog's engine, such as `wordpress`.", lambda b: b.generator, ENGINES
        ),
        _text("feed_url", "The main feed.", lambda b: b.feed_url),
        _text(
            "feed_source",
            "How the feed was found: `alternate`, `anchor`, `guess` or `seed`.",
            lambda b: b.feed_source,
        ),
        _text("feed_status", "`ok`, or why the feed could not be had.", lambda b: b.feed_status),
    ),
)
