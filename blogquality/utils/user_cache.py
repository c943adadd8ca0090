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
        for path in folder.glob(f"{name}.*.npy"):
            if path.name == _name_for(path, name):
                return _mapped(path)
            path.unlink()
    arrays = derive()
    with suppress(OSError):
        return _mapped(_store(folder, name, arrays))
    return arrays


def _mapped(path: Path) -> Arrays:
    """So that the workers of one machine share the memory."""
    record = np.asarray(np.load(path, mmap_mode="r"))
    return {name: record[name] for name in record.dtype.names or ()}


def _store(folder: Path, name: str, arrays: Arrays) -> Path:
    kind = np.dtype([(k, array.dtype, array.shape) for k, array in arrays.items()], align=True)
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{name}.draft"
    with FileLock(folder / f"{name}.lock", timeout=0):
        try:
            with draft.open("wb") as file:
                np.save(file, np.array(tuple(arrays.values()), kind))
            return draft.replace(folder / _name_for(draft, name))
        finally:
            draft.unlink(missing_ok=True)


def _name_for(path: Path, name: str) -> str:
    with path.open("rb") as file:
        return f"{name}.{file_digest(file, xxh3_64).hexdigest()}.npy"
