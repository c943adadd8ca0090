"""New fingerprints are compared with stored ones, so no version of datasketch may change them."""

import shutil
from hashlib import sha256

import pytest

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.storage.commits import read_commits

from support import ROOT, crawl


@pytest.mark.parametrize(
    ("length", "digest"),
    [(0, "5f4ecdb7b71c3e40"), (2, "0e71a8159b0a4f01"), (1200, "df0d0019be003e5c")],
)
def test_the_minhash_is_that_of_the_first_release(length, digest):
    fingerprint = Fingerprint.of([[f"word{n}" for n in range(length)]])
    assert sha256(fingerprint.minhash).hexdigest()[:16] == digest


@pytest.mark.parametrize(("version", "views"), [(1, {"feed"}), (2, {"feed", "pages"})])
def test_a_replay_gives_the_stored_fingerprints(tmp_path, version, views):
    """The release that wrote format 1 took other text from a page, so only its feeds count."""

    def fingerprints(folder):
        outcomes = (k.load() for path in folder.glob("warc/*") for k in read_commits(path))
        return {
            (k.url, *pair) for k in outcomes for pair in k.fingerprints.items() if pair[0] in views
        }

    stored = shutil.copytree(ROOT / f"tests/stored/{version}/collection", tmp_path / "stored")
    crawl(tmp_path / "again", replay=stored)
    assert set() < fingerprints(tmp_path / "again") <= fingerprints(stored)
