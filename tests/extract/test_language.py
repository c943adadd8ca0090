"""Loading the language model. Detection itself is tested in test_words.py."""

import errno
import tempfile

import pytest

from blogquality.errors import explain
from blogquality.extract.text.language import known_languages, load_language_model


def test_only_two_letter_codes_are_offered():
    codes = known_languages()
    assert {"en", "fa", "sr"} < set(codes)
    assert {len(code) for code in codes} == {2}


def test_a_full_temporary_folder_is_named(monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(OSError) as raised:
        load_language_model.__wrapped__()
    assert f"70 MB language model ({tempfile.gettempdir()})" in explain(raised.value)
