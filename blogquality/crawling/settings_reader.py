"""Read one argument or setting at a time, with its type and bounds, or say what is wrong."""

import logging
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.misc import load_object

from blogquality.errors import UserError
from blogquality.platforms.base import Platform
from blogquality.platforms.recognition import Platforms
from blogquality.storage.own_platforms import platforms_as_json, recorded_platforms
from blogquality.tables.host_lists import read_extra_lists
from blogquality.utils.options import option

logger = logging.getLogger(__name__)


def is_given(settings: BaseSettings, name: str) -> bool:
    """Whether the user has set it. Our defaults have the priority of Scrapy's own."""
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["default"]


def _load_platform(given: object) -> Platform:
    """`given` is a dotted path, or in a project's settings perhaps the platform itself."""
    try:
        found = load_object(given.strip()) if isinstance(given, str) else given
        if not isinstance(found, Platform):
            raise ValueError("it is no Platform; name one as in myproject.platforms.MOSS")
        found.check()
    except (ImportError, NameError, TypeError, ValueError) as error:
        name = given.name if isinstance(given, Platform) else given
        raise UserError(f"cannot use {name} of PLATFORMS: {error}") from error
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
        """Only the settings name code to import. A collection gives data, such as the marks."""
        own = [_load_platform(each) for each in self._settings.getlist("PLATFORMS")]
        names = {each.name for each in own}
        for platform in recorded_platforms(self._inherited):
            if platform.name not in names:
                own.append(platform)
                logger.warning(
                    "This collection was made with the platform %s, which PLATFORMS does not "
                    "name. Its traces and marks still count, but its API and other code do not.",
                    platform.name,
                )
        self.seen["PLATFORMS"] = platforms_as_json(own)
        return Platforms(own)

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
