"""A book's images, each stored once, in a format and a size that readers can show."""

import warnings
from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image, ImageOps
from xxhash import xxh3_128_hexdigest

from blogquality.exports.epub.container import Container
from blogquality.exports.epub.svg import framed
from blogquality.exports.rendering.saved_files import SavedFile

_READ = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "ICO", "TIFF")
"""Formats of the web. Pillow knows others, and for one of them it would run a program."""
_KEPT = {"JPEG": "jpg", "MPO": "jpg", "PNG": "png", "GIF": "gif"}
_TYPES = {"jpg": "image/jpeg", "png": "image/png", "gif": "image/gif", "svg": "image/svg+xml"}
_MAX_SHOWN_PIXELS = 5_600_000
"""The limit of Apple Books. A larger image is scaled down."""
_MAX_DECODED_PIXELS = 17_000_000
"""Bounds the memory. A JPEG may be larger, since it can be decoded at a fraction of its size."""
_MAX_PROGRESSIVE_PIXELS = 51_000_000
"""Whatever the fraction, a progressive JPEG's decoder holds data for all its pixels."""
_MAX_JPEG_SIDE = 65_500


@dataclass
class Images:
    """Writes images into a book."""

    book: Container
    stored: dict[str, str] = field(default_factory=dict)
    """Media types by path."""
    _paths: dict[str, str | None] = field(default_factory=dict)
    """By the digest of the saved file."""

    def add(self, file: SavedFile) -> str | None:
        """Its path in the book, or None if it is damaged or too large."""
        digest = xxh3_128_hexdigest(file.body)
        if digest not in self._paths:
            self._paths[digest] = None
            if found := _for_readers(file):
                ending, content = found
                self._paths[digest] = path = f"images/{len(self.stored) + 1}.{ending}"
                self.book.add(path, content)
                self.stored[path] = _TYPES[ending]
        return self._paths[digest]

    @property
    def unusable(self) -> int:
        return len(self._paths) - len(self.stored)


def _for_readers(file: SavedFile) -> tuple[str, bytes] | None:
    """A file ending, and the content."""
    try:
        if file.mime == "image/svg+xml":
            return "svg", framed(file.body)
        with warnings.catch_warnings(action="ignore"):  # of flaws that Pillow gets past
            return _raster(file.body)
    except Exception:  # Pillow's decoders raise errors of many kinds for a damaged file.
        return None


def _raster(body: bytes) -> tuple[str, bytes] | None:
    with Image.open(BytesIO(body), formats=_READ) as image:
        if image.info.get("progressive") and image.width * image.height > _MAX_PROGRESSIVE_PIXELS:
            return None
        scale = min(1, (_MAX_SHOWN_PIXELS / (image.width * image.height)) ** 0.5)
        size = max(1, int(image.width * scale)), max(1, int(image.height * scale))
        ending = _KEPT.get(image.format or "") if scale == 1 and image.mode != "CMYK" else None
        image.draft(None, (1, 1) if ending else (size[0] * 2 // 3 + 1, size[1] * 2 // 3 + 1))
        if image.width * image.height > _MAX_DECODED_PIXELS:
            return None
        image.load()  # which also finds damage in a file that is kept as it is
        return (ending, body) if ending else _converted(image, size)


def _converted(image: Image.Image, size: tuple[int, int]) -> tuple[str, bytes]:
    """JPEG for what may be a photo, and otherwise PNG."""
    may_be_photo = image.format in ("JPEG", "MPO", "WEBP", "AVIF", "TIFF")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    profile = image.info.get("icc_profile") if image.mode == mode else None
    if image.mode.startswith("I;16"):  # which `convert` would clip to white
        image = image.point(lambda level: level / 256)
    if image.mode != mode:
        image = image.convert(mode)
    image.thumbnail(size)
    ImageOps.exif_transpose(image, in_place=True)
    is_jpeg = may_be_photo and mode == "RGB" and max(size) <= _MAX_JPEG_SIDE
    image.save(content := BytesIO(), "JPEG" if is_jpeg else "PNG", quality=88, icc_profile=profile)
    return "jpg" if is_jpeg else "png", content.getvalue()
