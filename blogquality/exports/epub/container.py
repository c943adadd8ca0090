"""The ZIP file that holds a book, laid out as EPUB's Open Container Format asks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from blogquality.exports.epub.xhtml import rendered
from blogquality.storage.files import replacing_path


@dataclass
class Container:
    """A book that is being written."""

    archive: ZipFile

    def add(self, name: str, content: bytes) -> None:
        """`name` is the file's path from `package.opf`."""
        is_packed = name.endswith((".jpg", ".png", ".gif"))
        _write(self.archive, f"EPUB/{name}", content, ZIP_STORED if is_packed else ZIP_DEFLATED)


@contextmanager
def container(path: Path) -> Iterator[Container]:
    """The file appears, or replaces an earlier one, only when it is whole."""
    with replacing_path(path) as partial, ZipFile(partial, "w") as archive:
        _write(archive, "mimetype", b"application/epub+zip", ZIP_STORED)
        _write(archive, "META-INF/container.xml", rendered("container.xml"), ZIP_DEFLATED)
        yield Container(archive)


def _write(archive: ZipFile, path: str, content: bytes, compression: int) -> None:
    member = ZipInfo(path)
    member.external_attr = 0o644 << 16
    archive.writestr(member, content, compression)
