"""Fixtures for the real programs that some tests need.

A test that uses one, directly or through another fixture, gets the mark `integration`:
`make test` leaves it out, and `make test-integration` runs it. It is skipped where the program
is absent, and fails instead if `CI` is set.
"""

import os
import subprocess
from pathlib import Path

import pytest

from benchmarks.old_web import PYWB_CACHE

from support import BIN, need, require

WORDPRESS_THEMES = Path("/usr/share/wordpress/wp-content/themes")
GHOST_CACHE = Path(os.environ.get("GHOST_CACHE", "/tmp/blogquality-ghost"))
_NAMES = set()


def program(fixture):
    _NAMES.add(fixture.__name__)
    return pytest.fixture(fixture, scope="session")


def pytest_configure(config):
    config.addinivalue_line("markers", "integration: needs a program of tests/programs.py")


def pytest_itemcollected(item):
    if used := _NAMES.intersection(item.fixturenames):
        item.add_marker("integration")
        item.extra_keyword_matches.update(used)  # for `-k chromium`


@program
def chromium():
    return need("chromium")


@program
def git():
    return need("git")


@program
def epubcheck():
    """A function that gives the errors and warnings that EPUBCheck has for a book."""
    jar = Path("/usr/share/java/epubcheck.jar")
    require(jar.is_file(), "epubcheck")
    words = [need("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar]

    def complaints(book):
        done = subprocess.run([*words, "--failonwarnings", book], capture_output=True, text=True)
        assert "Messages: " in done.stdout, done.stderr
        return done.stderr.splitlines() if done.returncode else []

    return complaints


@program
def ghost():
    how = f"GHOST_CACHE={GHOST_CACHE} ../shared/ghost/ghost.sh install"
    require((GHOST_CACHE / "installed").is_file(), f"Ghost: {how}")


@program
def hugo():
    return need("hugo")


@program
def jekyll():
    return need("jekyll")


@program
def pelican():
    return need("pelican")


@program
def pywb():
    require((PYWB_CACHE / "bin/wayback").is_file(), f"pywb in {PYWB_CACHE}: see .ci/run")


@program
def redis_server():
    return need("redis-server")


@program
def scrapyd_server():
    return need(BIN / "scrapyd")


@program
def weka():
    """The words that run one of Weka's classes."""
    jar = Path("/usr/share/java/weka.jar")
    require(jar.is_file(), "weka")
    return [need("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jar]


@program
def wget():
    return need("wget")


@program
def wordpress():
    need("php")
    need("/usr/sbin/mariadbd")
    for theme in ("twentytwentyone", "twentytwentythree"):
        require((WORDPRESS_THEMES / theme).is_dir(), f"wordpress and wordpress-theme-{theme}")
