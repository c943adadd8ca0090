"""The files of a Hugo site besides its content: the configuration, and a plain theme."""

from collections.abc import Iterator
from importlib.resources import files

from blogquality.exports.posts import ExportedPost, as_json
from blogquality.exports.rendering.article import NOTICES, direction_of
from blogquality.exports.rendering.blogs import ExportedBlog
from blogquality.extract import urls

_TEMPLATES = files(__package__) / "templates"
# What the posts need under any theme is in the site's own layouts. Newer Hugos read these folders
# too, though they have other names for them.
_FOLDERS = {
    "layouts": ("alias.html",),
    "layouts/_default/_markup": ("render-image.html", "render-link.html"),
    "layouts/partials": ("destination.html", "redirects.html"),
    "layouts/shortcodes": ("nothing.html",),
    "themes/plain/assets": ("style.css",),
    "themes/plain/layouts": ("404.html",),
    "themes/plain/layouts/_default": ("baseof.html", "list.html", "single.html"),
}


def skeleton(blog: ExportedBlog[ExportedPost], home: str) -> Iterator[tuple[str, bytes]]:
    """Each file's path in the site, and its content. `home` is the path of the blog's folder."""
    titles = " ".join(head.title or "" for head in blog.heads[:100])
    values = {
        "origin": urls.origin_of(blog.url) + "/",
        "title": blog.title,
        "language": (blog.language or "en").lower(),
        "direction": direction_of(titles.strip() or blog.title),
        "disabled": ["section"] if home == "/" else [],
    }
    config = (_TEMPLATES / "hugo.toml").read_text("utf-8")
    config = config.format_map({name: as_json(value) for name, value in values.items()})
    config += "".join(f"{name} = {as_json(notice)}\n" for name, notice in NOTICES.items())
    yield "hugo.toml", config.encode()
    for folder, names in _FOLDERS.items():
        for name in names:
            yield f"{folder}/{name}", (_TEMPLATES / name).read_bytes()
