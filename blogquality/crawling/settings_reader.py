"""Read one argument or setting at a time, with its type and bounds, or say what is wrong."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.misc import load_object

from blogquality.errors import UserError
from blogquality.platforms.base import Platform
from blogquality.platforms.recognition import Platforms
from blogquality.tables.host_lists import read_extra_lists
from blogquality.utils.options import option


def is_given(settings: BaseSettings, name: str) -> bool:
    """Whether the user has set it. Our defaults have the priority of Scrapy's own."""
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["default"]


def _load_platform(given: object) -> Platform:
    try:
        found = load_object(given.strip()) if isinstance(given, str) else given
    except (ImportError, NameError, ValueError) as error:
        raise UserError(f"cannot load {given} of PLATFORMS: {error}") from error
    if not isinstance(found, Platform):
        raise UserError(f"{given} in PLATFORMS is no Platform; name one as in myproject.moss.MOSS")
    return found


class SettingsReader:
    """Typed access to a spider's arguments, in lower case, and to settings, in capitals.

    `inherited` are the values that a collection was crawled with. They yield to the command line
    and to a spider's `custom_settings`, but not to a project's settings.
    """

    def __init__(
        self, settings: BaseSettings, arguments: Mapping[str, Any], inherited: Mapping[str, Any]
    ) -> None:
        self._settings = settings
        self._arguments = arguments
        self._inherited = inherited
        self.seen: dict[str, Any] = {}
        """Each value that was read, by its name."""

    def has(self, name: str) -> bool:
        """Whether the user has set it, now or for the collection."""
        return is_given(self._settings, name) or name in self._inherited

    def _raw(self, name: str) -> Any:
        if name.islower():
            return self._arguments[name]
        is_explicit = (self._settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["project"]
        return (
            self._settings[name] if is_explicit else self._inherited.get(name, self._settings[name])
        )

    def _as_given(self, name: str) -> str:
        """A setting may come from a file as well as from the command."""
        return option(name, self._raw(name)) if name.islower() else f"{name}={self._raw(name)}"

    def text(self, name: str) -> str:
        value = self.seen[name] = str(self._raw(name) or "")
        return value

    def host_lists(self) -> dict[str, list[str]]:
        """The entries are recorded, not the folder, which a replay may no longer have."""
        given = self._raw("HOST_LISTS") or {}
        extra = given if isinstance(given, dict) else read_extra_lists(Path(given).expanduser())
        self.seen["HOST_LISTS"] = extra
        return extra

    def platforms(self) -> Platforms:
        """The user's own are never inherited, since a collection must not name code to run."""
        platforms = Platforms(map(_load_platform, self._settings.getlist("PLATFORMS")))
        self.seen["PLATFORMS"] = [{"name": each.name} for each in platforms.own]
        return platforms

    def flag(self, name: str) -> bool:
        word = str(self._raw(name)).lower()
        if word not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
            raise UserError(f"{self._as_given(name)} is no switch; give 1 or 0")
        value = self.seen[name] = word in ("1", "true", "yes", "on")
        return value

    def number(
        self, name: str, least: float = 0, most: float = math.inf, kind: str = "a number"
    ) -> float:
        try:
            value = float(self._raw(name))
        except (TypeError, ValueError):
            value = math.nan
        if not least <= value <= most or math.isinf(value) or ("whole" in kind and value % 1):
            bounds = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
            raise UserError(f"{self._as_given(name)} will not do; give {kind} {bounds}")
        self.seen[name] = value
        return value

    def whole(self, name: str, least: int = 1, most: float = math.inf) -> int:
        value = self.seen[name] = int(self.number(name, least, most, "a whole number"))
        return value
