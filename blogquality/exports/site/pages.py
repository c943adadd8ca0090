"""Fill the site's templates, and put the pages and files into its folder."""

import posixpath
import re
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from blogquality.exports.folder import ExportFolder
from blogquality.exports.rendering.article import templates
from blogquality.utils.messages import counted

_WEB_URL = re.compile(r"https?://", re.I)


@dataclass
class SitePages:
    """Writes to paths that are relative to the site's folder."""

    folder: ExportFolder
    has_several_blogs: bool

    def write(self, path: str, content: str | bytes) -> None:
        body = content.encode(errors="replace") if isinstance(content, str) else content
        self.folder.write(path, path, body)

    def render(self, path: str, template: str, **values: Any) -> None:
        page = templates(__package__).get_template(template)
        helpers = {"to": partial(link, path), "is_web": _WEB_URL.match, "counted": counted}
        self.write(path, page.render(has_several_blogs=self.has_several_blogs, **helpers, **values))

    def copy_static_files(self) -> None:
        for file in (files(__package__) / "static").iterdir():
            self.write(f"static/{file.name}", file.read_bytes())


def link(page: str, target: str) -> str:
    """The URL by which the page at one path reaches another path."""
    here, there = posixpath.dirname(page).split("/"), target.split("/")
    shared = len(posixpath.commonprefix([here, there[:-1]]))
    return quote("../" * sum(map(bool, here[shared:])) + "/".join(there[shared:]))
