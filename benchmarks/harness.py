"""What the benchmarks share: the corpus beside the project, and crawls of it."""

import csv
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from blogquality.blog.blog import Blog
from blogquality.crawling.rereading import reread_blogs
from blogquality.storage.index.store import Index

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus/blogs.tsv"
BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def cost(*command: object, files: int = 1024) -> Cost:
    """Of the command and its children, start-up included, under `ulimit -n`."""
    began = time.monotonic()
    process = subprocess.Popen(
        [str(word) for word in command],
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files)),
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"failed: {command}")
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def second_core_gain() -> float:
    """How much more two independent programs get done than one: 2, unless the cores share parts."""
    work = (
        sys.executable,
        "-c",
        "import ast, argparse as a; t = open(a.__file__).read()\n"
        "for _ in range(100): ast.dump(ast.parse(t))",
    )
    alone = cost(*work).seconds
    with ThreadPoolExecutor() as pool:
        return 2 * alone / max(spent.seconds for spent in pool.map(cost, *([k, k] for k in work)))


def run_parts(*parts: Callable[[Path], None]) -> None:
    """Those that the command line names, or else all, each with a folder of its own."""
    sys.stdout.reconfigure(line_buffering=True)
    named = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or named:
        with tempfile.TemporaryDirectory() as scratch:
            named[name](Path(scratch))


def need_shared() -> None:
    if not CORPUS.exists():
        print(f"Skipped: needs the corpus in {SHARED}")
        sys.exit(0)


def in_miniweb(*command: object, log: Path | None = None) -> list[str]:
    """The command, in a network where the corpus's sites exist and nothing else does."""
    return [
        str(w) for w in (SHARED / "bin/miniweb", *(("--log", log) if log else ()), "--", *command)
    ]


def crawl_command(seeds: object, out: Path, *extra: str) -> list[str]:
    return [str(word) for word in (BIN / "blogquality", "crawl", seeds, "--out", out, *extra)]


def crawl_corpus(out: Path, seeds: Path = CORPUS) -> Path:
    command = in_miniweb(*crawl_command(seeds, out, "-s", "DOWNLOAD_DELAY=0"))
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return out


@contextmanager
def corpus_index() -> Iterator[Index]:
    """Of the collection named on the command line, or else of a fresh crawl of the corpus."""
    need_shared()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1]) if len(sys.argv) > 1 else crawl_corpus(Path(scratch))
        with Index(folder) as index:
            index.update_documents()
            yield index


def read_csv(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def parsed_blogs(collection: Path) -> Iterator[Blog]:
    return (blog for _, blog in reread_blogs(collection))
