"""No credential of the user's reaches a collection, an export, a log or the terminal."""

import gzip
import io
import json
import logging
import random
import string
import zipfile

import pytest

from blogquality.demo.server import Reply
from blogquality.extensions.log_filter import hide_credentials
from blogquality.storage import warc
from blogquality.storage.checksums import TableJournal, checksum_of
from blogquality.storage.redaction import public_request, public_response, redacted_copy
from blogquality.storage.tables import TABLES
from blogquality.tables.reading import read_table
from blogquality.tables.seeds import read_seeds
from blogquality.utils.credentials import without_credentials

from support import Crawl, command, run, warc_record

SECRET = "hunter2"
HEADERS = {"Authorization": f"Bearer {SECRET}", "X-Pin": SECRET, "Cookie": f"id={SECRET}"}


def unpacked(data):
    if data.startswith(b"PK"):
        package = zipfile.ZipFile(io.BytesIO(data))
        return b"".join(unpacked(package.read(name)) for name in package.namelist())
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def leaks(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if SECRET.encode() in unpacked(path.read_bytes())]


def with_password(url):
    return url.replace("//", f"//ann:{SECRET}@")


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("http://ann:fern@a.org/", "http://a.org/"),
        ("HTTPS://token@a.org", "HTTPS://a.org"),
        ("http://:fern@a.org:8080/?a=b", "http://a.org:8080/?a=b"),
        ("http://ann@b.org:fern@a.org/@ann", "http://a.org/@ann"),
        ("http://ann.lee:1234@a.org/", "http://a.org/"),
        ("http://ann:f%40e%2Frn@[::1]:81/", "http://[::1]:81/"),
        ("http://ann:f@e/r#n?@a.org/", "http://a.org/"),
        ("http://ann:12#34@a.org/", "http://a.org/"),
        ("http://ann:moss, fern@a.org/", "http://a.org/"),
        ("http://ann:fern@intranet/", "http://intranet/"),
        ("http://ann:fe/rn@intranet/", "http://intranet/"),
        ("http://ann:fe/rn@", "http://"),
        ("http://ann:fern@bad host/", "http://bad host/"),
        ("ann:fern@a.org/blog", "a.org/blog"),
        ("ann:fe,rn@a.org/blog", "a.org/blog"),
        ("ann:fern@intranet", "intranet"),
        ("token@a.org/blog", "a.org/blog"),
        ("//ann:fern@a.org", "//a.org"),
        ("<feed:https://ann:fern@a.org/>", "<feed:https://a.org/>"),
        ("feed:ann:fern@a.org/", "a.org/"),
        ("ftp://ann:fern@a.org", "ftp://a.org"),
        ("http:/ann:fern@a.org", "http:/a.org"),
        ("http//ann:fern@a.org", "http//a.org"),
        ("see http://ann:fern@a.org/, bob:moss@b.org", "see http://a.org/, b.org"),
        ("http://ann:fern@a.org,ann@b.org", "http://a.org,ann@b.org"),
    ],
)
def test_an_address_loses_its_credentials(typed, kept):
    assert without_credentials(typed) == kept


@pytest.mark.parametrize(
    "text",
    [
        "ann@a.org",
        "mailto:ann@a.org",
        "@ann@a.org",
        "Contact: ann@a.org",
        "https://a.org/@ann",
        "a.org/@ann.b.org/",
        "a.org:8080/@ann@b.org",
        "http://localhost:8080/ann@b.org",
        "http://intranet:8080/@ann.lee",
        "http://[::1]:80/a@b.org",
        "https://a.org?from=ann@b.org",
        "https://a.org/wiki/User:ann@b.org",
        "http://a.org,ann@b.org",
        "http://a.org:81;ann@b.org",
        "a.org,ann@b.org",
        "a.org,12:30,ann@b.org",
        "Topic:moss,a.org,ann@b.org",
        "http://a.org/,mailto:ann@b.org",
        "http://a.org: ask ann@b.org",
    ],
)
def test_other_at_signs_stay(text):
    assert without_credentials(text) == text


def test_a_password_may_hold_any_character():
    draw = random.Random(1)
    for _ in range(3_000):
        password = "p" + "".join(draw.choices(string.punctuation + "äb1 ", k=draw.randrange(12)))
        if "://" not in password:
            assert without_credentials(f"https://ann:{password}@a.org/x") == "https://a.org/x"


@pytest.mark.parametrize(
    "listed",
    [
        "url;label\nhttp://ann:hunter2;x@a.org/;good",
        '<opml><outline xmlUrl="http://ann:hunter2@a.org/"/></opml>',
        '<opml><outline htmlUrl="http://a.org/" xmlUrl="http://ann:hunter2@a.org/rss"/></opml>',
    ],
)
def test_a_seed_from_a_file_has_no_password(tmp_path, listed):
    (tmp_path / "seeds").write_text(listed)
    (seed,) = read_seeds(str(tmp_path / "seeds"))
    assert (seed.text, seed.url, SECRET in repr(seed)) == ("http://a.org/", "http://a.org/", False)


def test_inline_seeds_have_no_password():
    seeds = read_seeds("ann:hunter2@a.org, http://ann:hunter2, x@b.org/,ftp://ann:hunter2@c.org")
    assert [seed.text for seed in seeds] == ["a.org", "http://b.org/", "ftp://c.org"]


def test_headers_are_sent_but_neither_stored_nor_logged(web, out):
    site = web.blog()
    settings = {"DEFAULT_REQUEST_HEADERS": HEADERS, "COOKIES_ENABLED": 0, "LOG_LEVEL": "DEBUG"}
    login = {"HTTPAUTH_USER": SECRET, "HTTPAUTH_PASS": SECRET, "HTTPAUTH_DOMAIN": "a.invalid"}
    done = run(command(out, [with_password(site.url)], spider="posts", **settings, **login), out)
    assert HEADERS.items() <= dict(site.hits[-1].headers).items()
    assert ("HTTPAUTH_PASS" in done.stderr, SECRET in done.stdout + done.stderr) == (True, False)
    assert (list(done.rows), leaks(out)) == ([site.url], [])


def test_a_record_keeps_the_headers_that_hold_no_credential():
    start = b"POST /a:b HTTP/1.1\r\nHost: a.org\r\n"
    request = start + b"X-Pin: 1\r\nCookie: a=1;\r\n b=2\r\nX-Api-Key: 2\r\n\r\nKey: body"
    assert public_request(request) == start + b"\r\nKey: body"
    assert public_request(request, is_foreign=True) == start + b"X-Pin: 1\r\n\r\nKey: body"
    response = b"HTTP/1.1 200 OK\r\nSet-Cookie: a=%s; Path=/\r\nSet-Cookie: c=3\r\n\r\na=1"
    assert public_response(response % b"1", request) == response % b""


def test_a_traceback_has_no_password():
    error = ValueError("no proxy " + with_password("http://a.org"))
    headers = {b"X-Api-Key": [SECRET.encode()], b"Accept": [b"*/*"]}
    record = logging.makeLogRecord({"msg": str(headers), "exc_info": (ValueError, error, None)})
    hide_credentials(record)
    assert logging.Formatter().format(record) == (
        "{b'X-Api-Key': ['***'], b'Accept': [b'*/*']}\nValueError: no proxy http://a.org"
    )


@pytest.mark.parametrize(
    "words",
    [
        ["export", "http://ann:hunter2@a.org/", "--out", "a.csv"],
        ["crawl", "a.txt", "http://ann:hunter2@a.org/"],
        ["crawl", "a.txt", "-s", "Authorization: Bearer hunter2"],
    ],
)
def test_an_error_does_not_repeat_a_password(cli, words):
    assert SECRET not in cli(*words, status=2)


@pytest.mark.parametrize("url", ["redis://:hunter2#x@{}", "redis://:hunter2/x@{}", "hunter2@{}"])
def test_an_error_does_not_repeat_the_password_of_redis(fake, out, url):
    done = fake.crawl(out, [fake.blog()], status=2, REDIS_URL=url.format("redis.invalid"))
    assert ("redis.invalid" in done.stderr, SECRET in done.stderr) == (True, False)


def test_an_import_leaves_credentials_out(cli, tmp_path, out):
    request = f"GET / HTTP/1.1\r\nAuthorization: {SECRET}\r\nX-Tool: 1\r\n\r\n".encode()
    url = with_password("http://a.org/")
    records = warc_record(url, request, kind="request") + warc_record(url, Reply(b"moss"))
    typed = records.replace(b"WARC-Date", b"Content-Type: application/http\r\nWARC-Date")
    (tmp_path / "a.warc").write_bytes(typed)
    cli("import", "a.warc", "--out", out)
    assert (cli("import", "a.warc", "--out", out, "--json")["records"], leaks(out)) == (0, [])
    Crawl(out, 0, "", "").assert_valid_warc()


@pytest.fixture
def stored(fake, out):
    """A collection that has a password in its WARC file, tables and state, and its site."""
    site = fake.blog()
    fake.crawl(out, [site, site.url + "/nothing"])
    (path,) = out.glob("warc/*")
    with path.open("rb") as file:
        records = list(warc.scan(file))
    blocks = [record.block for record in records]
    for n, record in enumerate(records):
        if record.fields["WARC-Type"] == "metadata":
            data = json.loads(record.block)
            data["seed"]["text"] = with_password(data["seed"]["text"])
            blocks[n] = json.dumps(data, separators=(",", ":")).encode()
        elif record.fields["WARC-Type"] == "request":
            blocks[n] = f"GET / HTTP/1.1\r\nX-Pin: {SECRET}\r\n\r\n".encode()
    path.write_bytes(b"".join(map(warc.pack, (record.fields for record in records), blocks)))
    for name, before in (("features.csv", ","), ("rejected.csv", "\n"), ("state/seeds.json", '"')):
        text, seed = (out / name).read_text(), before + site.url
        (out / name).write_text(text.replace(seed, with_password(seed), 1 if before == "," else -1))
    for name in TABLES:
        TableJournal(out / name).reset(checksum_of(out / name))
    assert len(leaks(out)) == 4
    return site


def test_nothing_made_from_a_collection_has_its_password(stored, out, cli, fake, tmp_path):
    made = tmp_path / "made"
    made.mkdir()
    printed = [cli("export", out, "--out", made / k) for k in ("a.csv", "a.xlsx", "a.wacz")]
    printed += [cli("query", out, f"SELECT * FROM {k}") for k in ("blogs", "rejected", "visits")]
    printed += [cli("merge", out, "--out", made / "merged")]
    printed += [cli("import", out / "warc", "--out", made / "imported")]
    assert list(fake.crawl(made / "replayed", replay=out).rows) == [stored.url]
    assert (leaks(made), SECRET in "".join(printed)) == ([], False)
    assert list(read_table(made / "merged")["seed"]) == [stored.url]
    Crawl(made / "merged", 0, "", "").assert_valid_warc()


def test_a_collection_with_a_password_resumes_without_a_visit(stored, out, fake):
    before = len(stored.hits)
    done = fake.crawl(out, [with_password(stored.url), stored.url + "/nothing"])
    assert (list(done.rows), len(done.rejected), len(stored.hits)) == ([stored.url], 1, before)
    assert leaks(out) == [path.name for path in out.glob("warc/*")]


def test_a_redacted_copy_has_each_record_in_its_place(tmp_path):
    draw, path = random.Random(1), tmp_path / "a.warc.gz"
    keys = ["".join(draw.choices("ab", k=draw.randrange(40))) for _ in range(300)]
    blocks = [f"GET /{n} HTTP/1.1\r\nKey:{key}\r\n\r\n".encode() for n, key in enumerate(keys)]
    path.write_bytes(b"".join(warc.pack({"WARC-Type": "request"}, k) for k in blocks) + b"torn")
    copy = b"".join(redacted_copy(path, path.stat().st_size))
    old, new = (list(warc.scan(io.BytesIO(data))) for data in (path.read_bytes(), copy))
    assert [(k.offset, k.end) for k in new] == [(k.offset, k.end) for k in old]
    assert [k.block for k in new] == [b"GET /%d HTTP/1.1\r\n\r\n" % n for n in range(300)]
