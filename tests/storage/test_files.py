import pytest

from blogquality.storage.files import replacing
from blogquality.storage.folder import Collection


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_simultaneous_writers_each_write_a_whole_file(tmp_path):
    path = tmp_path / ("long" * 62 + ".csv")
    with replacing(path) as first:
        first.write("first, begun")
        first.flush()
        with replacing(path) as second:
            second.write("second")
        assert path.read_text() == "second"
        first.write(" and ended")
    assert (path.read_text(), names(tmp_path)) == ("first, begun and ended", [path.name])


def test_leftovers_are_removed_and_the_users_files_are_not(tmp_path):
    for name in ("a.csv.0123abcd.partial", "a.csv.mine.partial", "b.csv.0123abcd.partial"):
        (tmp_path / name).touch()
    with pytest.raises(KeyError), replacing(tmp_path / "a.csv"):
        raise KeyError
    assert names(tmp_path) == ["a.csv.mine.partial", "b.csv.0123abcd.partial"]


def test_a_run_that_was_killed_at_its_start_leaves_a_usable_folder(tmp_path):
    (tmp_path / "collection.json.0123abcd.partial").write_text("{")
    with Collection(tmp_path):
        assert not list(tmp_path.glob("*.partial"))
