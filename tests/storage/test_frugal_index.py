"""An index that saves memory, as an export's does."""

import shutil

from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index

from commented import commented_blog


def test_it_writes_smaller_batches_and_has_the_same_posts(out, monkeypatch):
    commented_blog(out)
    monkeypatch.setattr("blogquality.storage.index.documents._BATCH_BYTES", 12_000)

    def indexed(is_frugal):
        shutil.rmtree(out / "index", ignore_errors=True)
        with Index(out, is_frugal=is_frugal) as index:
            return list(stored_posts(index)), len(index.update_documents().files("documents"))

    (usual, few), (frugal, many) = indexed(False), indexed(True)
    assert (len(frugal), frugal) == (3, usual)
    assert many > few
