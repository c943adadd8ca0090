"""What blogquality can do, as functions: a module for each job.

The command line and the web app both call these, and assemble nothing themselves. Importing the
package loads none of its modules, so that each job pays only for the libraries that it uses. The
names in `__all__` are public; docs/python.md describes them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from blogquality.api.archives import read_archive
    from blogquality.api.collection import open_collection
    from blogquality.api.similarity import near_duplicate, same_template

__all__ = ["near_duplicate", "open_collection", "read_archive", "same_template"]

_MODULES = {
    "near_duplicate": "similarity",
    "open_collection": "collection",
    "read_archive": "archives",
    "same_template": "similarity",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
