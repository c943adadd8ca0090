import gzip
import json
from datetime import timedelta
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.index import DuplicateRule
from blogquality.errors import Cause, Refusal, UserError
from blogquality.storage import warc
from blogquality.storage.commits import read_commits
from blogquality.storage.fetch import Fetch, Response
from blogquality.storage.fold import CurrentCommits, fold
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.storage.tables import cell
from blogquality.storage.writer import WarcWriter

from support import HOME, NOW, prose


def outcome(n, url=None, text=None, **fields):
    marks = {"feed": Fingerprint.of([prose(n if text is None else text, 80).split()])}
    fields = {"at": NOW, "features": {"n": n}, "fingerprints": marks, **fields}
    return Outcome(Seed(f"s{n}", HOME, "", n, n), url=url or f"{HOME}{n}/", **fields)


def write(folder, outcomes, body=b"moss " * 50):
    writer = WarcWriter(folder, "agent", {})
    response = (200, b"HTTP/1.1 200 OK", [(b"Content-Encoding", b"gzip")], body)
    commits = [writer.commit(o, [Fetch(HOME, NOW, b"GET", Response(*response))]) for o in outcomes]
    writer.close()
    return commits


def test_a_file_torn_at_any_byte_is_cut_back_to_its_last_commit(tmp_path):
    first, second = write(tmp_path, [outcome(0, fingerprints={}), outcome(1, fingerprints={})])
    path, whole = first.path, first.path.read_bytes()
    with path.open("rb") as file:
        ends = [warc.read_at(file, commit.offset).end for commit in (first, second)]
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        kept = [end for end in ends if end <= length]
        assert len(list(read_commits(path, mend=True))) == len(kept)
        assert path.read_bytes() == whole[: kept[-1]] if kept else not path.exists()


def test_damage_in_the_middle_costs_one_visit_and_cuts_nothing(tmp_path, caplog):
    commits = write(tmp_path, map(outcome, range(3)))
    data = bytearray(commits[0].path.read_bytes())
    data[commits[1].offset - 40] ^= 0xFF
    commits[0].path.write_bytes(data)
    assert [c.seed.text for c in read_commits(commits[0].path, mend=True)] == ["s0", "s2"]
    assert commits[0].path.read_bytes() == data
    assert "damaged at byte" in caplog.text


def test_an_outcome_inside_a_torn_payload_is_not_believed(tmp_path):
    forged = outcome(9).record("<id>") * 2
    first, second = write(tmp_path, [outcome(0), outcome(1)], body=forged)
    first.path.write_bytes(first.path.read_bytes()[: second.offset - 20])
    assert [commit.seed.text for commit in read_commits(first.path)] == ["s0"]


def test_another_tools_file_is_never_cut(tmp_path):
    path = tmp_path / "blogquality-imported.warc.gz"
    data = warc.pack({"WARC-Type": "warcinfo"}, b"software: wget") + b"\x1f\x8b\x08torn"
    path.write_bytes(data)
    assert list(read_commits(path, mend=True)) == []
    assert path.read_bytes() == data


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    (commit,) = write(tmp_path, [outcome(0)])
    fields = {"WARC-Type": "metadata", "Content-Type": "application/json"}
    data = commit.path.read_bytes() + warc.pack(fields, json.dumps({"format": 99}).encode())
    commit.path.write_bytes(data)
    with pytest.raises(UserError, match="upgrade"):
        list(read_commits(commit.path, mend=True))
    assert commit.path.read_bytes() == data


@given(st.binary(), st.binary().filter(lambda value: not set(value) & set(b"\r\n")))
def test_headers_and_bodies_are_stored_byte_for_byte(body, value):
    response = Response(200, b"HTTP/1.1 200 Gut", [(b"x-ODD", value)], body)
    record = gzip.decompress(warc.pack({}, response.head() + body))
    stored = Response.parse(record.partition(b"\r\n\r\n")[2][:-4], None)
    assert (stored.status_line, stored.headers[0], stored.body) == (
        b"HTTP/1.1 200 Gut",
        (b"x-ODD", value),
        body,
    )


def test_the_fold_prefers_the_earliest_listed_in_any_order_of_arrival(tmp_path):
    dropped = Refusal(Cause.DUPLICATE, "provisional")
    outcomes = [
        outcome(0, rejection=dropped),
        outcome(1, text=0),
        outcome(2, "https://www.moss.test/0"),
        outcome(3),
    ]
    for commits in permutations(write(tmp_path, outcomes)):
        verdicts = [(v.reason, v.duplicate_of) for v in fold(commits, {}, DuplicateRule())]
        assert verdicts == [
            (None, ""),
            ("duplicate", HOME + "0/"),
            ("alias", HOME + "0/"),
            (None, ""),
        ]


def test_a_later_failure_does_not_erase_a_row_but_a_later_success_replaces_it(tmp_path):
    later = NOW + timedelta(days=1)
    timeout = outcome(0, at=later, features=None, rejection=Refusal(Cause.TIMEOUT, ""))
    row, failure, newer = write(tmp_path, [outcome(0), timeout, outcome(0, at=later)])
    for commits, winner in (((row, failure), row), ((failure, row), row), ((row, newer), newer)):
        prevailing = CurrentCommits()
        prevailing.add(*commits)
        assert list(prevailing.values()) == [winner]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, ""),
        (0, "0"),
        (-1.5, "-1.5"),
        (True, "1"),
        ("=1+1", "'=1+1"),
        ("\t@x", "'@x"),
        ("-a", "'-a"),
        ("+a", "'+a"),
        ("a\x1b[2J\nb", "a[2J b"),
    ],
)
def test_cells(value, text):
    assert cell(value) == text
