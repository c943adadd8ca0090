"""Read a graph from a list of edges, and write one as GraphML."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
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
from blogquality.tables.user_files import read_bytes, text_of

_HEADERS = [
    re.compile(rf"(?:{names})(?:[_ ]?(?:node|url|id))*", re.I)
    for names in ("source|src|from", "target|dst|dest|destination|to")
]
_NO_EDGE = re.compile(r"\s*(?:[#%]|sep=)|[\s,;]*$")
_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}


def read_edge_list(path: Path) -> Graph:
    """A line has a source and a target, parted by a tab, comma, semicolon or spaces."""
    data = read_bytes(path, "collection or edge list")
    ends = _plain_ends(data) or _any_ends(text_of(data), path)
    coded = pa.concat_arrays([end.combine_chunks() for end in ends]).dictionary_encode()
    names, numbers = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    sources, targets = np.split(numbers, 2)
    return Graph(names, sources, targets, _sites(names))


def _plain_ends(data: bytes) -> list[Any] | None:
    """Large lists are numbers and one separator, which Arrow reads ten times as fast."""
    comments = re.match(rb"(?:[#%].*\n)*", data)
    body = data[comments.end() :] if comments else data
    separator = re.match(rb"\d+([\t ,])", body)
    if not separator or body.translate(None, b"0123456789\r\n" + separator[1]):
        return None
    try:
        table = arrow_csv.read_csv(
            io.BytesIO(body),
            arrow_csv.ReadOptions(column_names=["from", "to"]),
            arrow_csv.ParseOptions(delimiter=separator[1].decode()),
            arrow_csv.ConvertOptions(
                column_types={"from": pa.string(), "to": pa.string()}, strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    return None if any(end.null_count for end in table.columns) else list(table.columns)


def _any_ends(text: str, path: Path) -> list[Any]:
    lines = [
        (n, line)
        for n, line in enumerate(re.split(r"\r\n?|\n", text), 1)
        if not _NO_EDGE.match(line)
    ]
    start = [line for _, line in lines[:50]]
    separator = next((mark for mark in "\t;," if all(mark in line for line in start)), None)
    header = _cells(start[0], separator) if start else []
    named = [n for name in _HEADERS for n, cell in enumerate(header) if name.fullmatch(cell)]
    places, lines = (named, lines[1:]) if len(named) == 2 else ([0, 1], lines)
    if not lines:
        raise UserError(f"{path} holds no edges; write a source and a target on each line")
    ends: tuple[list[str], list[str]] = [], []
    for number, line in lines:
        cells = _cells(line, separator)
        for end, place in zip(ends, places, strict=True):
            if place >= len(cells) or not cells[place]:
                raise UserError(f"{path}, line {number}: no edge; write a source and a target")
            end.append(cells[place])
    return [pa.chunked_array([pa.array(end, pa.string())]) for end in ends]


def _cells(line: str, separator: str | None) -> list[str]:
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
        return [cell.strip() for cell in cells]
    return [cell.strip() for cell in line.split(separator)]


def _sites(names: list[str]) -> Ints | None:
    """Nodes that are URLs lie on sites."""
    if "://" not in names[0]:
        return None
    numbers: dict[str, int] = {}
    resolved = ((name, urls.resolve(name, "")) for name in names)
    sites = (urls.site_of(url) if url else name for name, url in resolved)
    return np.array([numbers.setdefault(site, len(numbers)) for site in sites])


def graphml(graph: Graph, columns: Mapping[str, list[Any]]) -> Iterable[str]:
    """The document, in pieces. `columns` has a value or None for each node."""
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
