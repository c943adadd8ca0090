from hashlib import sha1
from random import Random

import pytest

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.index import DuplicateIndex, DuplicateRule, bucket_keys

from support import prose


def fingerprints(words):
    return {"feed": Fingerprint.of([words])}


@pytest.mark.parametrize("distance", [0, 3, 6])
def test_candidates_by_simhash_agree_with_brute_force(distance):
    random = Random(distance)
    centres = [random.getrandbits(64) for _ in range(10)]
    marks = [
        c ^ sum(1 << b for b in random.sample(range(64), n % 6)) for c in centres for n in range(30)
    ]
    # No two MinHashes share a band, and the threshold accepts every candidate.
    index = DuplicateIndex(DuplicateRule(0, distance))
    for key, mark in enumerate(marks):
        index.add(key, {"feed": Fingerprint(mark, random.randbytes(1024))})
    for mark in marks:
        matches = index.matches({"feed": Fingerprint(mark, random.randbytes(1024))})
        assert {match.original for match in matches} == {
            k for k, m in enumerate(marks) if (m ^ mark).bit_count() <= distance
        }


def test_a_shared_index_proposes_by_either_fingerprint():
    def keys(simhash, text):
        minhash = Fingerprint.of([prose(text, 60).split()]).minhash
        return set(bucket_keys(Fingerprint(simhash, minhash), DuplicateRule()))

    assert keys(0, 1) & keys(1 | 1 << 20 | 1 << 40, 2)
    assert keys(0, 1) & keys(2**64 - 1, 1)
    assert not keys(0, 1) & keys(2**64 - 1, 2)


def test_stored_fingerprints_never_drift():
    mark = Fingerprint.of([["the", "quiet", "garden", "by", "the", "river"], ["мох"]])
    assert (mark.to_json()["simhash"], sha1(mark.minhash).hexdigest()) == (
        "f8889596666ca61f",
        "048d7c9dded4cd3b54c9342ba279baa66d8adc87",
    )
    assert Fingerprint.from_json(mark.to_json()) == mark


def test_candidates_lose_next_to_nothing_that_verification_would_accept():
    index, accepted, found = DuplicateIndex(DuplicateRule()), 0, 0
    for n in range(200):
        # Ten of every hundred words are replaced: a Jaccard similarity of 0.82.
        original = prose(n, 500).split()
        first, second = (
            fingerprints(original),
            fingerprints(original[:450] + prose(-n - 1, 50).split()),
        )
        index.add(n, first)
        matches = index.matches(second)
        assert {match.original for match in matches} <= {n}
        assert all(match.similarity == pytest.approx(0.82, abs=0.09) for match in matches)
        accepted += first["feed"].similarity(second["feed"]) >= 0.8
        found += len(matches)
    assert found >= 0.99 * accepted > 120


@pytest.mark.parametrize(("threshold", "expected"), [(0.8, 0), (0.5, 1)])
def test_the_threshold_decides(threshold, expected):
    original = prose(1, 400).split()
    index = DuplicateIndex(DuplicateRule(threshold))
    index.add("a", fingerprints(original))
    assert len(index.matches(fingerprints(original[:320] + prose(2, 80).split()))) == expected


def test_a_query_verifies_only_its_candidates(monkeypatch):
    index = DuplicateIndex(DuplicateRule())
    for n in range(300):
        index.add(n, fingerprints(prose(n, 60).split()))
    compared = []
    monkeypatch.setattr(Fingerprint, "similarity", lambda _, other: compared.append(other) or 1.0)
    assert [match.original for match in index.matches(fingerprints(prose(7, 60).split()))] == [7]
    assert len(compared) == 1
