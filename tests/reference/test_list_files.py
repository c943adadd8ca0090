"""Real lists, as they are and as other programs save them, are changed by one line."""

import re

import pytest

from blogquality.tables.list_file import ListFile
from blogquality.tables.user_files import read_bytes

NAMES = ["kagi-smallweb.txt.xz", *(f"plenary-{k}.opml" for k in ("Germany", "Russia", "Iran"))]
SAVINGS = {
    "as it is": ("utf-8", lambda text: text),
    "Notepad": ("utf-8", lambda text: "\ufeff" + re.sub(r"\r?\n", "\r\n", text)),
    "Notepad, Unicode": ("utf-16-le", lambda text: "\ufeff" + re.sub(r"\r?\n", "\r\n", text)),
    "old Mac": ("utf-8", lambda text: re.sub(r"\r?\n", "\r", text)),
    "code page": ("cp1251", lambda text: text),
    "untidy": ("utf-8", lambda text: re.sub(r"\r?\n", " \t\n\r\n", text).rstrip()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", NAMES)
def test_one_edit_changes_one_line(shared, tmp_path, name, saving):
    codec, save = SAVINGS[saving]
    text = read_bytes(shared / "reference/seeds" / name, "list").decode()
    if saving != "as it is":  # the long list is slow
        text = "".join(text.splitlines(keepends=True)[:300])
    path = tmp_path / "list"
    path.write_bytes(before := save(text).encode(codec, "xmlcharrefreplace"))
    blogs = ListFile(path)
    assert blogs.to_bytes() == before
    assert not blogs.write()

    entry = blogs.entries[len(blogs.entries) // 2]
    old, new = entry.urls[0], "https://moved.org/feed"
    lines = before.decode(codec).splitlines(keepends=True)
    (n,) = (n for n, line in enumerate(lines) if re.search(rf'{re.escape(old)}["\s]', line))
    blogs.replace(entry, old, new)
    moved = [*lines[:n], lines[n].replace(old, new), *lines[n + 1 :]]
    assert blogs.to_bytes() == "".join(moved).encode(codec)
    blogs.remove(entry)
    assert blogs.write()
    assert path.read_bytes() == "".join(lines[:n] + lines[n + 1 :]).encode(codec)
