"""Read a graph from a list of edges, and write one as GraphML."""

import io
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from blogquality.analysis.graph.digraph import Graph, Ints
from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.text.words import squeeze
from blogquality.tables.delimited import (
    SAMPLE_LINES,
    find_separator,
    is_summary,
    lines_of,
    split_lines,
)
from blogquality.tables.user_files import read_bytes, text_of

_HEADERS = [
    re.compile(rf"(?:{names})(?:[_ ]?(?:node|url|id))*", re.I)
    for names in ("source|src|from", "target|dst|dest|destination|to")
]
_NO_EDGE = re.compile(r"\s*(?:[#%]|sep=)|[\s,;]*$")
_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}


def read_edge_list(path: Path) -> Graph:
    """The graph in a file with a source and a target on each line.

    They are parted by a tab, a comma, a semicolon or spaces.
    """
    data = read_bytes(path, "collection or edge list")
    ends = _plain_ends(data) or _any_ends(text_of(data), path)
    coded = pa.concat_arrays([end.combine_chunks() for end in ends]).dictionary_encode()
    names, numbers = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    sources, targets = np.split(numbers, 2)
    return Graph(names, sources, targets, _sites(names))


def _plain_ends(data: bytes) -> list[Any] | None:
    """Sources and targets of a list of plain numbers, which Arrow reads ten times as fast."""
    comments = re.match(rb"(?:[#%].*\n)*", data)
    body = data[comments.end() :] if comments else data
    separator = _separator([next(lines_of(body[:100].decode("ascii", "replace")), "")]) or " "
    if not body[:1].isdigit() or body.translate(None, f"0123456789\r\n{separator}".encode()):
        return None
    try:
        table = arrow_csv.read_csv(
            io.BytesIO(body),
            arrow_csv.ReadOptions(column_names=["from", "to"]),
            arrow_csv.ParseOptions(delimiter=separator),
            arrow_csv.ConvertOptions(
                column_types={"from": pa.string(), "to": pa.string()}, strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    return None if any(end.null_count for end in table.columns) else list(table.columns)


def _any_ends(text: str, path: Path) -> list[Any]:
    """The sources and the targets of any edge list, as two Arrow columns."""
    lines = ["" if _NO_EDGE.match(line) else line for line in lines_of(text)]
    _drop_total(lines)
    start = list(islice(filter(None, lines), SAMPLE_LINES))
    separator = _separator(start)
    header = next(split_lines(start, separator, str(path)))[1]
    named = [
        n for name in _HEADERS for n, cell in enumerate(header) if name.fullmatch(cell.strip())
    ]
    places = named if len(named) == 2 else [0, 1]
    if len(named) == 2:
        lines[lines.index(start[0])] = ""
    if not any(lines):
        raise UserError(f"{path} holds no edges; write a source and a target on each line")
    ends: tuple[list[str], list[str]] = [], []
    for number, cells in split_lines(lines, separator, str(path)):
        if not lines[number - 1]:
            continue
        for end, place in zip(ends, places, strict=True):
            if place >= len(cells) or not (name := cells[place].strip()):
                raise UserError(f"{path}, line {number}: no edge; write a source and a target")
            end.append(name)
    return [pa.chunked_array([pa.array(end, pa.string())]) for end in ends]


def _drop_total(lines: list[str]) -> None:
    """Blank a last line such as `Total,120`, unless a node has that name."""
    last = next((n for n in reversed(range(len(lines))) if lines[n]), 0)
    cells = re.split(r"[\t;,]", lines[last].strip().replace('"', "")) if last else []
    if is_summary(cells) and cells[0][:1].isalpha():
        word = cells[0].split()[0]
        if not any(word in line for line in lines[:last]):
            lines[last] = ""


def _separator(lines: list[str]) -> str | None:
    """Each line is an edge, so a mark that one of them lacks is part of a name. None is spaces."""
    return find_separator(lines, [mark for mark in "\t;," if all(mark in line for line in lines)])


def _sites(names: list[str]) -> Ints | None:
    """A number for each node's site, if the nodes are URLs."""
    if "://" not in names[0]:
        return None
    numbers: dict[str, int] = {}
    resolved = ((name, urls.resolve(name, "")) for name in names)
    sites = (urls.site_of(url) if url else name for name, url in resolved)
    return np.array([numbers.setdefault(site, len(numbers)) for site in sites])


def graphml(graph: Graph, columns: Mapping[str, list[Any]]) -> Iterable[str]:
    """A graph as a GraphML document, in pieces. `columns` has a value or None for each node."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, values in columns.items():
        kind = _TYPES[next((type(value) for value in values if value is not None), str)]
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    ids = [quoteattr(squeeze(name)) for name in graph.names]
    for node, *values in zip(ids, *columns.values(), strict=True):
        data = "".join(
            f'<data key="{name}">{_text(value)}</data>'
            for name, value in zip(columns, values, strict=True)
            if value is not None
        )
        yield f"<node id={node}>{data}</node>\n"
    for source, target in zip(*(ends.tolist() for ends in graph.out.nonzero()), strict=True):
        yield f"<edge source={ids[source]} target={ids[target]}/>\n"
    yield "</graph>\n</graphml>\n"


def _text(value: object) -> str:
    return escape(squeeze(value)) if isinstance(value, str) else str(value).lower()
