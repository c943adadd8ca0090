"""Costs that tests need not pay again and again, in pytest's processes and in forked ones.

A process that is started afresh, as for the corpus or under a memory cap, has none of this.
"""

import asyncio
import os
import shutil
import tempfile
from functools import lru_cache, partial
from pathlib import Path
from threading import current_thread, main_thread
from unittest.mock import patch

import duckdb
from flask import Flask
from jinja2 import BytecodeCache
from py3langid.langid import LanguageIdentifier

import zygote

_IN_MEMORY = Path("/dev/shm")


class _CompiledTemplates(BytecodeCache):
    """Every app has the same templates, so a process compiles them once."""

    def __init__(self):
        self._compiled = {}

    def load_bytecode(self, bucket):
        bucket.code = self._compiled.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._compiled[bucket.key, bucket.checksum] = bucket.code


def apply():
    asyncio.create_subprocess_exec = zygote.fork_worker
    Flask.jinja_options = {"bytecode_cache": _CompiledTemplates()}
    LanguageIdentifier.rank = lru_cache(4_096)(LanguageIdentifier.rank)  # generated posts recur


def give_duckdb_one_thread():
    """On small tables more only cost time. Forked processes and test_large_index.py have more."""
    connect = duckdb.connect
    duckdb.connect = lambda config=(): connect(config=dict(config) | {"threads": 1})


class _EmptiedDatabase:
    """One DuckDB database for index after index: to empty it takes 1 ms, and to start one 20."""

    _EMPTY = """ATTACH ':memory:' AS aside; USE aside; DETACH memory;
        ATTACH ':memory:' AS memory; USE memory; DETACH aside"""

    def __init__(self):
        self._database = self._lent = None

    def _is_lent(self):
        try:
            return bool(self._lent and self._lent.execute("SELECT 1"))
        except duckdb.ConnectionException:  # it has been closed
            return False

    def connect(self, start, config):
        if current_thread() is not main_thread() or self._is_lent():
            return start(config=config)
        self._database = self._database or start(config=config)
        self._database.execute(self._EMPTY)
        for name in ("memory_limit", "temp_directory"):
            self._database.execute(f"SET GLOBAL {name} = '{config[name]}'")
        self._lent = self._database.cursor()
        return self._lent


_EMPTIED = _EmptiedDatabase()


def reused_database():
    """A context for work that registers no SQL function, since that would outlast the emptying."""
    return patch.object(duckdb, "connect", partial(_EMPTIED.connect, duckdb.connect))


def keep_files_in_memory():
    """Tests sync and replace thousands of small files. `TMPDIR` chooses another place."""
    has_room = os.access(_IN_MEMORY, os.W_OK) and shutil.disk_usage(_IN_MEMORY).free > 2**31
    if has_room and "TMPDIR" not in os.environ:
        os.environ["TMPDIR"] = tempfile.tempdir = str(_IN_MEMORY)
