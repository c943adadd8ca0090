"""WACZ files, segmented records, and the answers to other requests than GET."""

import gzip
import io
import zipfile
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality import open_collection
from blogquality.demo.server import Reply
from blogquality.storage.importing import records, segments
from blogquality.storage.importing.intake import captures_in

from support import HOME, NOW, Crawl, prose, warc_record

BODIES = [prose(n, 100).encode() for n in range(3)]
MEMBERS = [gzip.compress(warc_record(f"{HOME}{n}", Reply(k))) for n, k in enumerate(BODIES)]


def read(path, data):
    path.write_bytes(data)
    damage = []
    return list(captures_in(path, damage.append)), [str(each) for each in damage]


def zipped(files, how=zipfile.ZIP_STORED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", how) as package:
        for name, content in files.items():
            package.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("how", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_wacz_gives_the_captures_of_all_its_archives(tmp_path, how):
    files = {
        "archive/a.warc.gz": MEMBERS[0],
        "archive/b.warc": gzip.decompress(MEMBERS[1]),
        "archive/empty.warc.gz": gzip.compress(b""),
        "__MACOSX/archive/._a.warc.gz": b"junk",
        "indexes/index.cdx.gz": gzip.compress(b"x"),
        "more.wacz": zipped({"archive/c.warc.gz": MEMBERS[2]}),
    }
    captures, damage = read(tmp_path / "site", zipped(files, how))
    assert ([capture.body for capture in captures], damage) == (BODIES, [])


def test_damage_in_a_wacz_costs_one_record_and_names_its_archive(tmp_path):
    data = bytearray(zipped({"archive/a.warc.gz": b"".join(MEMBERS)}))
    data[data.index(MEMBERS[1]) + 200] ^= 1
    captures, (flaw,) = read(tmp_path / "s.wacz", data)
    assert [capture.body for capture in captures] == BODIES[::2]
    assert f"s.wacz/archive/a.warc.gz, offset {len(MEMBERS[0])}: a record is lost" in flaw


def test_a_folders_wacz_is_imported_and_other_zip_files_are_refused(cli):
    whole = zipped({"archive/a.warc.gz": MEMBERS[0]})
    Path("in").mkdir()
    Path("in/s.wacz").write_bytes(whole)
    assert cli("import", "in", "--out", "c", "--json")["captures"] == 1
    for data, cause in ((whole[:-40], "cut or damaged"), (zipped({"a.txt": "a"}), "holds no WARC")):
        Path("bad").write_bytes(data)
        assert cause in cli("import", "bad", "--out", "c", status=2)


def split(body, cuts):
    block = Reply(body).to_bytes()
    first, *later = (block[a:b] for a, b in pairwise([0, *sorted(cuts), len(block)]))
    parts = [warc_record(HOME, first, Record_ID="<urn:a>", Segment_Number=1)]
    parts[0] = parts[0].replace(b"\r\n", b"\r\nContent-Type: application/http\r\n", 1)
    for n, part in enumerate(later, 2):
        fields = {"Segment_Origin_ID": "<urn:a>", "Segment_Number": n}
        fields |= {"Segment_Total_Length": len(block)} if n > len(later) else {}
        parts.append(warc_record(HOME, part, kind="continuation", **fields))
    return parts


@given(st.lists(st.integers(0, 700), min_size=1, max_size=4), st.randoms(use_true_random=False))
def test_segments_are_joined_in_any_order(tmp_path, monkeypatch, cuts, random):
    monkeypatch.setattr(segments, "_CHUNK", 150)
    monkeypatch.setattr(records, "_IN_MEMORY", 200)
    parts = split(BODIES[0], cuts)
    random.shuffle(parts)
    (capture,), damage = read(tmp_path / "a", b"".join(parts))
    assert (capture.body, capture.response.truncated, damage) == (BODIES[0], None, [])


def test_segments_across_files_and_with_one_missing(cli):
    for name, part in zip("abc", split(BODIES[0], [300, 500]), strict=True):
        Path(name).write_bytes(part)
    (flaw,) = cli("import", "a", "c", "--out", "out", "--json")["damage"]
    assert "lacks a segment after 300 bytes" in flaw["problem"]
    assert "first segment is missing" in cli("import", "b", "--out", "out")
    added = [cli("import", *names, "--out", "out", "--json")["records"] for names in ("cab", "abc")]
    assert added == [1, 0]
    with open_collection("out") as collection:
        found = {c.response.truncated: c.body for c in collection.captures()}
    assert found[None] == BODIES[0] and BODIES[0].startswith(found["unspecified"])
    cli("import", *"abc", "--out", "whole")
    Crawl(Path("whole"), 0, "", "").assert_valid_warc()


def test_a_request_in_segments_loses_its_credentials(cli):
    first, second = b"GET / HTTP/1.1\r\nAccept: */*\r\n", b"Cookie: id=secret\r\n\r\n"
    later = {"Segment_Origin_ID": "<urn:a>", "Segment_Total_Length": len(first + second)}
    Path("a").write_bytes(
        warc_record(HOME, first, kind="request", Record_ID="<urn:a>", Segment_Number=1)
        + warc_record(HOME, second, kind="continuation", Segment_Number=2, **later)
    )
    cli("import", "a", "--out", "c")
    (stored,) = (gzip.decompress(path.read_bytes()) for path in Path("c/warc").iterdir())
    assert b"Accept: */*" in stored and b"secret" not in stored


def exchange(n, method, link):
    at, asked, answered = NOW + timedelta(seconds=n), f"<urn:q{n}>", f"<urn:a{n}>"
    of_request = {"Concurrent_To": answered} if link == "request" else {}
    of_response = {"Concurrent_To": asked} if link == "response" else {}
    head = f"{method} / HTTP/1.1\r\n\r\n".encode()
    return [
        warc_record(HOME, head, at, "request", Record_ID=asked, **of_request),
        warc_record(HOME, Reply(b"%d" % n), at, Record_ID=answered, **of_response),
    ]


@given(
    st.lists(st.sampled_from(["GET", "GET", "POST", "HEAD", "OPTIONS"]), min_size=1, max_size=5),
    st.sampled_from(["request", "response", None]),
    st.randoms(use_true_random=False),
)
def test_only_the_answer_to_a_get_is_a_capture(tmp_path, methods, link, random):
    parts = [k for n, m in enumerate(methods) for k in random.sample(exchange(n, m, link), 2)]
    if link:
        random.shuffle(parts)
    unasked = warc_record(HOME, Reply(b"first"), NOW - timedelta(days=1))
    captures, _ = read(tmp_path / "a", b"".join([unasked, *parts]))
    gets = {b"%d" % n for n, method in enumerate(methods) if method == "GET"}
    assert {capture.body for capture in captures} == {b"first", *gets}


def test_a_posts_answer_is_kept_and_marked_though_its_request_is_in_another_file(cli):
    for name, record in zip("ba", exchange(1, "POST", "request"), strict=True):
        Path(name).write_bytes(record)
    result = cli("import", "a", "b", "--out", "c", "--json")
    assert (result["records"], result["captures"]) == (2, 0)
    answer, _ = next(Crawl(Path("c"), 0, "", "").records())
    assert answer.rec_headers["X-Request-Method"] == "POST"
    assert cli("query", "c", "SELECT count(*) AS n FROM captures", "--json") == [{"n": 0}]
