"""What a worker is told when it starts: the user's settings, and the run's state."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings

from blogquality.errors import UserError
from blogquality.utils.options import current_caller

# These act in the leading process alone.
_NOT_HANDED_DOWN = ("FEEDS", "FEED_URI", "JOBDIR", "CLOSESPIDER_TIMEOUT", "SPIDER_MODULES")
GivenSettings = dict[str, tuple[Any, int]]
"""Values and their priorities, by name."""


@dataclass(frozen=True)
class WorkerConfig:
    """The first message from the leading process to a worker, as JSON data."""

    spider: str
    settings: GivenSettings
    from_module: list[str]
    """The settings that JSON cannot hold, which the worker takes from the project's module."""
    recorded: dict[str, Any]
    folder: str
    replay: str | None
    is_resumed: bool
    crawl_name: str
    known_blogs: dict[str, int]
    is_watch: bool
    is_retry: bool
    probe_hosts: Sequence[tuple[str, bool]]
    leases_file: int
    """The descriptor of the file through which the workers are polite together."""
    caller: str = field(default_factory=current_caller)
    """The command that was typed, whose options the worker's messages name."""

    def scrapy_settings(self) -> Settings:
        settings = Settings()
        settings.setmodule("blogquality.settings", "default")
        settings.setdict({"LOG_LEVEL": "WARNING", "SPIDER_MODULES": []}, "default")
        for name in self.from_module:
            settings.set(name, getattr(import_module(os.environ["SCRAPY_SETTINGS_MODULE"]), name))
        for name, (value, priority) in self.settings.items():
            settings.set(name, value, priority)
        return settings


def given_settings(settings: BaseSettings) -> GivenSettings:
    """A copy of all that the user has set, made before add-ons change it."""
    given = {name: (settings[name], settings.getpriority(name)) for name in settings}
    return {
        name: (dict(value) if isinstance(value, Mapping) else value, priority)
        for name, (value, priority) in given.items()
        if priority
    }


def handed_down(given: GivenSettings) -> tuple[GivenSettings, list[str]]:
    """The settings as JSON data, and the names of those that only the project's module can give."""
    module = os.environ.get("SCRAPY_SETTINGS_MODULE")
    plain, from_module = {}, []
    for name, (value, priority) in given.items():
        if name in _NOT_HANDED_DOWN:
            continue
        try:
            plain[name] = _plain(value), priority
        except TypeError as error:
            if priority > SETTINGS_PRIORITIES["project"] or not (
                module and hasattr(import_module(module), name)
            ):
                raise UserError(
                    f"a worker process cannot be given {name}: {error}; "
                    "define it in a module, and give its dotted path"
                ) from None
            from_module.append(name)
    return plain, from_module


def _plain(value: Any) -> Any:
    """Classes and functions become their dotted paths, which Scrapy takes in their place."""
    if isinstance(value, Mapping):
        pairs = {_plain(key): _plain(each) for key, each in value.items()}
        if not all(isinstance(key, str) for key in pairs):
            raise TypeError("its keys are not text")
        return pairs
    if isinstance(value, list | tuple | set):
        return [_plain(each) for each in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__qualname__"):
        if value.__module__ == "__main__" or not value.__qualname__.isidentifier():
            raise TypeError(f"{value.__qualname__} cannot be imported")
        return f"{value.__module__}.{value.__qualname__}"
    return json.loads(json.dumps(value))
