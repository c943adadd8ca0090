"""Posts as JSON Lines."""

from pathlib import Path

from blogquality.exports.posts import SelectedPosts, as_json
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.storage.files import replacing


def write(selection: Selection, path: Path) -> ExportSummary:
    posts = SelectedPosts(selection)
    with replacing(path) as file:
        file.writelines(as_json(post.to_row()) + "\n" for post in posts)
    return posts.summary(path)
