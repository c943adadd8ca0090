"""Put the graph columns of several tables on one scale."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from blogquality.extract import urls
from blogquality.storage.folder import read_manifest, read_verdicts
from blogquality.storage.reputation import graph_cells
from blogquality.tables.declared import OF_THE_GRAPH


def with_one_graph(
    paths: Sequence[Path], frames: Sequence[pd.DataFrame]
) -> tuple[list[pd.DataFrame], list[str]]:
    """The tables with their `reputation_*` columns computed over all of them, and warnings.

    Ranks within lists that were crawled apart would tell a model which list a blog is from.
    """
    if not any(f[name].notna().any() for f in frames for name in OF_THE_GRAPH if name in f):
        return list(frames), []
    if not all(
        read_manifest(p) and any(p.glob("warc/*")) and "url" in f
        for p, f in zip(paths, frames, strict=True)
    ):
        warning = (
            "The reputation_* columns are left out, since each table has them on its own scale. "
            "Name the collections' folders to have them computed over all."
        )
        return [f.drop(columns=list(OF_THE_GRAPH), errors="ignore") for f in frames], [warning]
    cells = graph_cells([verdict for path in paths for verdict in read_verdicts(path)])
    joined = []
    for frame in frames:
        found = [cells.get(urls.identity(url), {}) for url in frame["url"]]
        names = [name for name in OF_THE_GRAPH if name in frame]
        joined.append(frame.assign(**pd.DataFrame(found, frame.index, names, float)))
    return joined, []
