import json
from hashlib import sha1
from pathlib import Path

from blogquality import open_collection, read_archive
from blogquality.exports.cdxj import surt
from blogquality.storage.importing.intake import import_archives

DIFFERENT = {
    "warcio/example-bad-non-chunked.warc.gz": "compressed whole, which warcio refuses; we read it",
    "warcio/post-test.warc.gz": "the answers to POSTs, which are no captures",
}


def described(captures):
    return [[c.url, len(c.body), sha1(c.body).hexdigest()] for c in captures]


def test_bodies_agree_with_warcio(shared, cli):
    folder = shared / "reference/warc"
    reference = json.loads((folder / "warcio-reference.json").read_text())
    assert len(reference) == 32
    for n, (name, expected) in enumerate(reference.items()):
        kinds, records = [r[0] for r in expected["records"]], [r[1:] for r in expected["records"]]
        records = [[url.replace("//test@", "//"), *rest] for url, *rest in records]  # a credential
        read = described(read_archive(folder / name))
        assert (read == records) == (name not in DIFFERENT), name
        assert import_archives([folder / name], Path(str(n))).captures == len(read)
        with open_collection(str(n)) as collection:
            stored = zip(described(collection.captures()), records, kinds, strict=False)
            assert all(ours == theirs for ours, theirs, kind in stored if kind != "revisit")
    assert cli("import", *map(folder.joinpath, reference), "--out", "all", "--json")["files"] == 32


def test_the_index_agrees_with_pywbs_and_revisits_find_their_content(shared, cli, tmp_path):
    folder = shared / "reference/warc/pywb"
    cli("import", folder, "--out", "all")
    lines = (tmp_path / "all/index/captures.cdxj").read_text().splitlines()
    assert lines == sorted(lines)
    ours = {(k, at, json.loads(rest)["digest"]) for k, at, rest in (n.split(" ", 2) for n in lines)}
    for path in folder.glob("*.cdx"):
        for key, at, url, _, _, digest, *_ in map(str.split, path.read_text().splitlines()[1:]):
            assert surt(url) == key
            assert (key, at, digest) in ours
    revisits = "SELECT count(*) AS n, count(page) AS found FROM captures WHERE type = 'revisit'"
    assert cli("query", "all", revisits, "--json") == [{"n": 134, "found": 134}]


def test_the_history(shared, cli):
    counts = {k: sum(1 for _ in read_archive(k)) for k in shared.glob("corpus/history/*.xz")}
    assert sum(counts.values()) == 8_794
    some = sorted(counts, key=counts.get)[:3]
    assert cli("import", *some, "--out", "h", "--json")["captures"] == sum(map(counts.get, some))
