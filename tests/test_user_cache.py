import numpy as np
import pytest

from blogquality.utils import user_cache


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives how often the arrays have been derived so far."""
    monkeypatch.setattr(user_cache, "user_cache_path", lambda name: tmp_path / name)
    derived = []

    def derive():
        derived.append(1)
        return {"moss": np.arange(1_000)}

    def call():
        assert user_cache.cached_arrays("a", derive)["moss"].tolist() == [*range(1_000)]
        return len(derived)

    return call


def test_arrays_are_derived_once(load):
    assert [load(), load()] == [1, 1]


def test_a_damaged_file_is_written_again(load, tmp_path):
    load()
    (path,) = tmp_path.glob("blogquality/*.npy")
    whole = path.read_bytes()
    for n, damaged in enumerate((b"", whole[:4_000], whole[:4_000] + b"x" + whole[4_001:]), 2):
        path.write_bytes(damaged)
        assert [load(), load()] == [n, n]


def test_a_cache_that_cannot_be_written_costs_only_time(load, tmp_path):
    (tmp_path / "blogquality").touch()
    assert [load(), load()] == [1, 2]
