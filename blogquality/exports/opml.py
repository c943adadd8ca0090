"""The feeds of the blogs that have not ended, as a subscription list for a feed reader."""

import logging
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import pandas as pd

from blogquality.errors import UserError
from blogquality.exports.selection import ExportSummary, Selection, plain_rows
from blogquality.extract.text.words import squeeze
from blogquality.features.status import STATUS_CELLS, has_ended
from blogquality.storage.files import replacing
from blogquality.utils.messages import counted

logger = logging.getLogger(__name__)


def write(selection: Selection, path: Path) -> ExportSummary:
    rows = [row for frame in selection.table.frames for row in _subscriptions(frame)]
    if ended := len(selection.table.overview) - len(rows):
        logger.warning("Left out %s: dead, parked or hijacked", counted(ended, "blog"))
    with replacing(path) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n')
        file.write(f"<head><title>{len(rows)} blogs</title></head>\n<body>\n")
        for url, feed, title in rows:
            text, xml, html = (
                quoteattr(squeeze(value or "")) for value in (title or url, feed, url)
            )
            file.write(f'<outline type="rss" text={text} xmlUrl={xml} htmlUrl={html}/>\n')
        file.write("</body>\n</opml>\n")
    return ExportSummary.of_rows(len(rows), path)


def _subscriptions(frame: pd.DataFrame) -> list[list[Any]]:
    if not {"url", "feed_url"} <= set(frame):
        raise UserError("OPML needs the columns url and feed_url; export a collection")
    cells = frame.reindex(columns=list(STATUS_CELLS)).to_dict("records")
    going = frame.loc[[not has_ended(row) for row in cells]]
    return plain_rows(going.reindex(columns=["url", "feed_url", "title"]))
