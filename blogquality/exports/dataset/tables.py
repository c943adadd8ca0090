"""A dataset's three tables. Their fields are declared once, for the files and the datasheet."""

from typing import Any, NamedTuple

import pyarrow as pa

_TEXT, _TEXTS, _TIME = pa.string(), pa.list_(pa.string()), pa.timestamp("us", "UTC")
_COUNT, _DAY = pa.int64(), pa.date32()


class DatasetField(NamedTuple):
    """A field's Arrow type, and its meaning as Markdown."""

    type: Any
    meaning: str


_POSTS = {
    "id": (_TEXT, "Unique in the dataset, and the same after the post moves."),
    "text": (_TEXT, "The post as plain text, without the page around it."),
    "markdown": (_TEXT, "The same with its headings, links, images and code."),
    "url": (_TEXT, "Where it was found. Feed entries without a link have their blog's."),
    "former_urls": (_TEXTS, "Where it was before."),
    "blog": (_TEXT, "The `url` of its row in `blogs`."),
    "title": (_TEXT, "Its title."),
    "authors": (_TEXTS, "The names in its byline."),
    "published_at": (_TIME, "When it was published. A date without a time is midnight."),
    "published_on": (_DAY, "The day of publication, as the blog shows it."),
    "tags": (_TEXTS, "Its tags and categories."),
    "language": (_TEXT, "An ISO 639 code."),
    "licence": (_TEXT, "An SPDX id, or else the URL of the terms."),
    "reservations": (_TEXTS, "Its owner's objections: `noai`, `noarchive`, `noindex`, `tdm`."),
    "completeness": (_TEXT, "`whole`, `teaser`, `summary` or `protected`."),
    "duplicate_of": (_TEXT, "The `url` of an earlier post here with nearly the same text."),
    "comment_count": (_COUNT, "Its rows in `comments`. Null if its comments are unknown."),
    "text_source": (_TEXT, "What the text was read from: `page`, `feed` or `api`."),
    "captured_at": (_TIME, "When the later of its page and its feed entry was fetched."),
    "record_id": (_TEXT, "The `WARC-Record-ID` of that page, feed or API reply."),
    "warc_file": (_TEXT, "The name of the WARC file that has the record."),
    "warc_offset": (_COUNT, "The byte at which the record starts in that file."),
}
_COMMENTS = {
    "id": (_TEXT, "Its post's `id` and its place in the thread, oldest first."),
    "text": (_TEXT, "The comment as plain text, [redacted](#personal-data)."),
    "post_id": (_TEXT, "The `id` of its row in `posts`."),
    "parent_id": (_TEXT, "The `id` of the comment that it answers."),
    "kind": (_TEXT, "`comment`, or `pingback` for another site's notice of a link."),
    "author": (_TEXT, "A pseudonym. Null if the comment is anonymous."),
    "published_at": (_TIME, "When it was written."),
}
_BLOGS = {
    "url": (_TEXT, "Its home page."),
    "title": (_TEXT, "Its title."),
    "description": (_TEXT, "What it says of itself."),
    "language": (_TEXT, "That of most of its posts here."),
    "licence": (_TEXT, "The licence that the blog states. A post may have another."),
    "generator": (_TEXT, "The software or host that it runs on."),
    "site_status": (_TEXT, "`live`, `failing`, `dead`, `parked` or `hijacked`, at the last visit."),
    "judged_kind": (_TEXT, "A model's guess, such as `personal` or `machine`. It may be wrong."),
    "judged_topic": (_TEXT, "A guess at its main topic."),
    "is_harvested": (pa.bool_(), "Whether all its posts were sought."),
    "post_count": (_COUNT, "Its rows in `posts`."),
    "comment_count": (_COUNT, "Its rows in `comments`. Null if no post's comments are known."),
    "first_post_on": (_DAY, "The earliest `published_on` of its posts here."),
    "last_post_on": (_DAY, "The latest."),
}
TABLES = {
    table: {name: DatasetField(*about) for name, about in fields.items()}
    for table, fields in {"posts": _POSTS, "comments": _COMMENTS, "blogs": _BLOGS}.items()
}


def schema_of(table: str) -> Any:
    return pa.schema({name: field.type for name, field in TABLES[table].items()})
