"""Keep Scrapy's feeds and its log file off the files that a run reads."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from blogquality.crawling.setup import out_folder, seed_file, seed_source
from blogquality.errors import UserError
from blogquality.tables.overwriting import check_output, check_place


def check_feed_files(settings: BaseSettings, spider: str, arguments: Mapping[str, Any]) -> None:
    """Raise a UserError if `-O`, `-o`, FEEDS or LOG_FILE names an input or a collection's file."""
    feeds = settings.getdict("FEEDS")
    if settings["FEED_URI"]:
        feeds = {settings["FEED_URI"]: {}, **feeds}
    if not (feeds or settings["LOG_FILE"]):
        return
    inputs = _inputs(settings, arguments)
    if settings["LOG_FILE"]:
        check_place(Path(settings["LOG_FILE"]), inputs)
    for uri, options in feeds.items():
        if path := _local_path(str(uri), {"name": spider, **arguments}):
            fields = options.get("fields") or settings.getdictorlist("FEED_EXPORT_FIELDS")
            check_output(path, inputs, list(fields or ()))


def _inputs(settings: BaseSettings, arguments: Mapping[str, Any]) -> list[Path]:
    given = arguments.get("seeds")  # an iterator of URLs can be read only once, and names no file
    seeds = [] if isinstance(given, Iterator) else seed_source(given)
    named = (arguments.get("replay"), settings["MODEL"], settings["HOST_LISTS"])
    inputs = [Path(each).expanduser() for each in named if each and isinstance(each, str | Path)]
    inputs += [file for each in inputs for file in (each / "model.json", *each.glob("*.txt"))]
    inputs += seed_file(seeds)
    with suppress(UserError):  # the run's own set-up says that the folder is missing
        inputs.append(out_folder(arguments.get("out"), seeds, None))
    return inputs


def _local_path(uri: str, parameters: Mapping[str, Any]) -> Path | None:
    """A parameter that is not known here, such as the time, stays as it is."""
    for name, value in parameters.items():
        uri = uri.replace(f"%({name})s", str(value))
    if uri.startswith("file:"):
        return Path(file_uri_to_path(uri))
    return None if "://" in uri or uri.startswith("stdout:") else Path(uri)
