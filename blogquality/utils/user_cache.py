"""Keep arrays that are slow to derive in the user's cache folder. Losing them costs only time."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from xxhash import xxh3_64

Arrays = dict[str, Any]


def cached_arrays(name: str, derive: Callable[[], Arrays]) -> Arrays:
    """`name` must change with what is derived. A file is named by its checksum too."""
    folder = user_cache_path("blogquality")
    with suppress(OSError):
        for path in folder.glob(f"{name}.*.npz"):
            if path.name == _name_for(path, name):
                with np.load(path) as stored:
                    return dict(stored)
            path.unlink()
    arrays = derive()
    with suppress(OSError):
        _store(folder, name, arrays)
    return arrays


def _store(folder: Path, name: str, arrays: Arrays) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{name}.draft"
    with FileLock(folder / f"{name}.lock", timeout=0):
        try:
            with draft.open("wb") as file:
                np.savez(file, **arrays)
            draft.replace(folder / _name_for(draft, name))
        finally:
            draft.unlink(missing_ok=True)


def _name_for(path: Path, name: str) -> str:
    with path.open("rb") as file:
        return f"{name}.{file_digest(file, xxh3_64).hexdigest()}.npz"
