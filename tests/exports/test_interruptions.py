"""Every format, when the disk is full and when the export is killed in the middle of a file."""

import resource
import signal
from pathlib import Path
from zipfile import ZipFile

import pytest

from blogquality.exports.formats import FORMATS, name_of
from blogquality.storage.files import PARTIAL, scratch_folder

from support import BIN, HOME, article, imported, prose, rss, run, write_blogs

# The kernel kills a process that writes past its limit, but Python asks for an error instead.
KILLED_AT_THE_LIMIT = """
import signal, sys, tempfile
from blogquality.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
tempfile.tempdir = ".."
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """An earlier and a later table, and collection. A long post has another text in the later."""

    def collection(n):
        posts = {f"{HOME}2025/05/{k}/": prose(k, 200) for k in "abcde"}
        posts[f"{HOME}2025/05/c/"] = prose(n, 8_000)
        entries = ({"title": url[-2], "link": url} for url in posts)
        pages = {url: article(url[-2], text) for url, text in posts.items()}
        return imported(folder / f"blogs-{n}", pages | {HOME + "feed/": rss(*entries, link=HOME)})

    folder = tmp_path_factory.mktemp("sources")
    tables = [write_blogs(folder / f"blogs-{n}.csv", seed=n) for n in (0, 1)]
    return tables, [collection(n) for n in (0, 1)]


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def results_in(folder):
    """Without partial files and the hidden record of a folder."""
    found = files_in(folder).items()
    return {k: v for k, v in found if not (k.endswith(PARTIAL) or Path(k).name.startswith("."))}


@pytest.mark.parametrize("kind", FORMATS)
def test_no_half_file_is_left(cli, sources, tmp_path, kind):
    old, new = sources[FORMATS[kind].holds != "blogs"]
    place = tmp_path / "results"
    options = ["--out", place / "result", "--format", name_of(kind)]
    options += ["--posts"] * (FORMATS[kind].holds == "posts")
    cli("export", new, "--out", "indexed.csv" if new.is_file() else "indexed.jsonl")
    cli("export", old, *options)
    earlier, names = results_in(place), set(files_in(place))
    most = max(map(len, earlier.values())) // 2
    limits = {resource.RLIMIT_FSIZE: most, resource.RLIMIT_CORE: 0}

    full = run([BIN / "blogquality", "export", new, *options], status=1, limits=limits)
    (complaint,) = full.stderr.splitlines()
    assert f"cannot write {place / 'result'}: file too large; make room" in complaint
    assert set(files_in(place)) == names
    after_error = results_in(place)

    (script := tmp_path / "script.py").write_text(KILLED_AT_THE_LIMIT)
    run([script, "export", new, *options], cwd=place, status=-signal.SIGXFSZ, limits=limits)
    after_kill = results_in(place)

    cli("export", new, *options)
    later = results_in(place)
    assert set(files_in(place)) == names
    assert later != earlier
    for found in (after_error, after_kill):
        assert found.keys() == earlier.keys()
        assert [k for k in found if found[k] not in (earlier[k], later[k])] == []


def test_a_spreadsheet_is_refused_if_only_its_last_bytes_do_not_fit(cli, sources, tmp_path):
    words = ["export", sources[0][0], "--out", result := tmp_path / "blogs.xlsx"]
    cli(*words)
    earlier = result.read_bytes()
    with ZipFile(result) as package:
        most = package.getinfo("xl/worksheets/sheet1.xml").file_size - 1
    full = run([BIN / "blogquality", *words], status=1, limits={resource.RLIMIT_FSIZE: most})
    assert "make room, also for temporary files" in full.stderr
    assert result.read_bytes() == earlier


def test_a_scratch_folder_goes_after_its_use_or_with_the_next_one(tmp_path):
    (tmp_path / "scratch.0badf00d").mkdir()
    (tmp_path / "scratch.0badf00d/left").touch()
    (tmp_path / f"scratch.0badf00d{PARTIAL}").touch()
    with scratch_folder(tmp_path) as one, scratch_folder(tmp_path) as other:
        (one / "file").touch()
        assert {path for path in tmp_path.iterdir() if path.is_dir()} == {one, other}
    assert list(tmp_path.iterdir()) == []
