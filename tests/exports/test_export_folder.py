"""A second export to a folder keeps the user's work, and removes our own stale files."""

import json
import re
from datetime import timedelta
from os import utime
from pathlib import Path

import pytest

from blogquality import UserError
from blogquality.exports.folder import EMPTY_MARKER, RECORD, ExportFolder, FolderChanges

from support import HOME, NOW, imported, rss


def export(path, files, name="all", *, breaks=False):
    """Each file is named `SUBJECT-TITLE`."""
    folder = ExportFolder(path, name)
    with folder.exporting():
        for file, text in files.items():
            folder.write(file, file.partition("-")[0], text.encode())
        if breaks:
            raise KeyboardInterrupt
    return folder.changes


def held(path):
    files = (k for k in path.rglob("*") if k.is_file() and k.name not in (RECORD, EMPTY_MARKER))
    return {k.relative_to(path).as_posix(): k.read_text() for k in files}


def test_edits_and_own_files_stay_and_stale_files_go(out):
    export(out, dict.fromkeys(("a-1", "b-1", "c-1", "d-1", "gone/e-1"), "old"))
    mine = dict.fromkeys(("a-1", "c-1", "f-1", "notes"), "mine")
    for name, text in mine.items():
        (out / name).write_text(text)
    files = dict.fromkeys(("a-1", "b-1", "c-2", "d-2", "f-1"), "new")
    assert export(out, files) == FolderChanges(["a-1", "f-1"], ["c-1"], ["d-1", "gone/e-1"])
    assert export(out, files) == FolderChanges(["a-1", "f-1"], ["c-1"], [])
    assert held(out) == files | mine
    assert not (out / "gone").exists()
    (out / "a-1").unlink()
    export(out, files)
    assert held(out)["a-1"] == "new"


def test_exports_share_a_folder(out):
    export(out, {"a-1": "", "b-1": "", "c-1": ""})
    assert export(out, {"a-2": "", "b-1": "", "d-1": ""}, "good").removed == ["a-1"]
    assert export(out, {"a-2": ""}, "good").removed == ["d-1"]
    assert sorted(held(out)) == ["a-2", "b-1", "c-1"]


def test_an_export_that_was_killed_is_finished(out):
    export(out, {"a-1": "old", "b-1": "old", "c-1": "old"})
    with pytest.raises(KeyboardInterrupt):
        export(out, {"a-1": "half", "b-1": "half", "c-2": "half"}, breaks=True)
    (out / "b-1").write_text("old")  # as if it was recorded, but not yet replaced
    (out / f"{RECORD}.0123abcd.partial").write_text("ha")
    with (out / RECORD).open("a") as record:
        record.write('{"path": "d-')
    files = {"a-1": "new", "b-1": "new", "c-3": "new"}
    assert export(out, files) == FolderChanges(removed=["c-1", "c-2"])
    assert held(out) == files


def test_a_record_of_format_1_is_read_and_a_later_one_refused(out):
    out.mkdir()
    for path in (out / "a-1", out.parent / "a-1"):
        path.write_text("")
    entry = {"subject": "a", "checksums": ["2d06800538d394c2"], "exports": []}
    lines = [{"format": 1}, {"path": "a-1", **entry}, {"path": "../a-1", **entry}]
    (out / RECORD).write_text("\n".join(map(json.dumps, lines)))
    assert export(out, {"a-2": ""}).removed == ["a-1"]
    (out / RECORD).write_text('{"format": 2}\n')
    with pytest.raises(UserError, match="upgrade"):
        export(out, {})


def publish(out, day, **posts):
    items = [
        {"link": f"{HOME}{name}/", "title": title, "description": text}
        for name, (title, text) in posts.items()
    ]
    imported(out, {(HOME + "feed/", NOW + timedelta(day)): rss(*items, link=HOME)})


@pytest.mark.parametrize("has_record", [True, False])
def test_posts_that_change_are_exported_again(cli, out, has_record):
    publish(out, 0, a=("A", "One"), b=("B", "Two"), c=("C", "Three"), d=("D", "Four"), e=("E", "5"))
    cli(*(command := ("export", out, "--format", "markdown", "--out", "md")))
    if not has_record:
        Path("md", RECORD).unlink()
        Path("md", EMPTY_MARKER).touch()
        for file in Path("md").glob("*/*.md"):
            later = r"(?m)^(id|authors|completeness|record_id): .*\n"
            file.write_text(re.sub(later, "", file.read_text()))
        utime(Path("md", EMPTY_MARKER), (NOW.timestamp() + 60,) * 2)
    blog = Path("md/moss.test")
    for name, old, new in (("a", "One", "Mine"), ("d", "Four", "Mine"), ("e", '"E"', '"Mine"')):
        (blog / f"{name}.md").write_text((blog / f"{name}.md").read_text().replace(old, new))
    publish(out, 1, a=("A", "Uno"), b=("B", "Due"), c=("New C", "Tre"), d=("New D", "Four"))
    said = cli(*command)
    assert "Kept 2 files that you edited or added" in said
    assert "Removed 1 file of posts that are now renamed or gone: moss.test/c.md" in said
    texts = {name: text.split()[-1] for name, text in held(blog).items()}
    assert texts == {
        "a.md": "Mine",
        "b.md": "Due",
        "new-c.md": "Tre",
        "d.md": "Mine",
        "new-d.md": "Four",
        "e.md": "5",
    }
    assert cli(*command, "--json")["outdated"] == ["moss.test/d.md"]
