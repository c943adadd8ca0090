import argparse
import contextlib
import os
import pty
import re
import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import blogquality
from blogquality.cli import build_parser
from blogquality.crawling.config import ARGUMENTS, WATCH_ARGUMENTS
from blogquality.crawling.setup import out_folder
from blogquality.errors import Cause
from blogquality.tables.seeds import read_seeds
from blogquality.utils.options import called_from, option

import zygote
from support import BIN, ENVIRONMENT, ROOT, command, read_csv, run

MANUAL = "\n".join(path.read_text("utf-8") for path in ROOT.glob("docs/*.md"))
DEAD = "http://127.0.0.1:1/"


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("blogquality", "--help"),
        ("blogquality crawl missing.txt", "no seed file missing.txt"),
        ("blogquality crawl empty.txt", "holds no seeds"),
        ("blogquality harvest", "as in blogquality harvest FILE"),
        (f"blogquality crawl {DEAD} --max-posts many", ": --max-posts many will not do"),
        (f"blogquality crawl {DEAD} --seed x", ": --seed x will not do"),
        (f"blogquality crawl {DEAD} --language de", "--language is for discovery; add --discover"),
        (f"scrapy crawl blogs -a seeds={DEAD} -a max_posts=many", ": -a max_posts=many will not"),
        (f"scrapy crawl blogs -a seeds={DEAD} -a language=de", "add -a discover=N"),
        ("blogquality crawl --replay . --out x", "holds no visits"),
        (f"blogquality crawl {DEAD} --out empty.txt", "is a file"),
        (f"blogquality crawl {DEAD} --out x -s DUPLICATE_THRESHOLD=80", "from 0.1 to 1"),
        (f"blogquality crawl {DEAD} --out x -s DOWNLOAD_DELAY=soon", "give a number"),
        (f'blogquality crawl {DEAD} --out x -s ITEM_PIPELINES={{"no.Such":1}}', "cannot load"),
        (f'blogquality crawl {DEAD} --out x -s ITEM_PIPELINES={{"fakes.Clashing":1}}', "rename it"),
        ("scrapy crawl blogs", "-a seeds="),
        ("scrapy crawl blogs -a seed=x", "no argument seed"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, words, remedy):
    (tmp_path / "empty.txt").touch()
    program, *arguments = words.split()
    result = run(
        [BIN / program, *arguments], status=2, cwd=ROOT if program == "scrapy" else tmp_path
    )
    (line,) = result.stderr.splitlines()
    assert remedy in line


def test_the_folder_is_named_after_the_seed_file(web, tmp_path):
    (tmp_path / "top.txt").write_text(web.blog().url)
    run([BIN / "blogquality", "crawl", "top.txt", "-s", "DOWNLOAD_DELAY=0"], cwd=tmp_path)
    assert len(read_csv(tmp_path / "output/top/features.csv")) == 1


def test_the_folder_is_named_after_a_url(web, tmp_path):
    words = [BIN / "blogquality", "harvest", web.blog().url, "-s", "DOWNLOAD_DELAY=0"]
    said = run(words, cwd=tmp_path).stderr
    (folder,) = (tmp_path / "output").iterdir()
    assert said == f"Writing to output/{folder.name}.\n"
    assert len(read_csv(folder / "harvest.csv")) == 1


@pytest.mark.parametrize(
    ("seeds", "name"),
    [
        ("https://www.moss.test/", "moss.test"),
        ("http://ann:secret@moss.test:8080/~ann/?utm_source=x", "moss.test-8080-ann"),
        ("http://moss.test/../../..", "moss.test"),
        ("http://moss.test/,http://fern.test/", "fern.test-and-1-more"),
        (["http://fern.test/", "http://moss.test/"], "fern.test-and-1-more"),
        (["mailto:ann@moss.test"], "seeds"),
    ],
)
def test_the_name_of_a_folder_for_urls(seeds, name):
    assert out_folder(None, seeds, None) == Path("output", name)


@pytest.mark.parametrize(
    ("caller", "expected"),
    [
        ("blogquality watch", ["--max-posts N", "--retry", "--model FILE", "-s MAX_WAIT=1"]),
        ("scrapy", ["-a max_posts=N", "-a retry=1", "-s MODEL=FILE", "-s MAX_WAIT=1"]),
        ("python", ["max_posts=N", "retry=True", "model=FILE", "settings={'MAX_WAIT': 1}"]),
    ],
)
def test_an_option_is_named_as_its_caller_writes_it(caller, expected):
    pairs = [("max_posts", "N"), ("retry", True), ("model", "FILE"), ("MAX_WAIT", 1)]
    with called_from(caller):
        assert [option(*pair) for pair in pairs] == expected


def test_a_program_is_told_of_keywords(out):
    with pytest.raises(blogquality.UserError, match=r"^language is for discovery; add discover=N$"):
        blogquality.crawl([DEAD], out, language="de")


def test_a_terminal_shows_progress(web, tmp_path):
    ours, theirs = pty.openpty()
    environment = {**ENVIRONMENT, "TERM": "xterm", "COLUMNS": "100"}
    words = command(tmp_path / "out", [web.blog()], DOWNLOAD_DELAY=0.1)
    process = zygote.Process(words, ROOT, environment, terminal=theirs)
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while chunk := terminal.read(4096):
            shown += chunk
    assert process.wait() == 0
    assert re.search(rb"0/1.*0 blogs, 0 rejected, [1-9] requests.*Visited 1 seed ", shown, re.S)


def test_help_lists_each_command_under_its_task_and_the_everyday_ones_first():
    groups = build_parser().format_help().split("\n\n")
    everyday = next(group for group in groups if "  crawl " in group)
    assert re.findall(r"^  (\w+)", everyday, re.M)[:3] == ["crawl", "shortlist", "harvest"]
    modules = {path.stem.rstrip("_") for path in ROOT.glob("blogquality/cli/[a-z]*.py")}
    listed = re.findall(r"^  ([a-z]+) ", "\n".join(groups[groups.index(everyday) :]), re.M)
    assert sorted(listed) == sorted(modules - {"results", "spider", "terminal"})


def test_help_imports_nothing_heavy():
    code = "import sys, blogquality.cli as c; c.build_parser(); print(*sys.modules)"
    assert not {"scrapy", "numpy", "pandas"} & set(run([sys.executable, "-c", code]).stdout.split())


def test_the_whole_interface_is_documented():
    (commands,) = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    names = [f"blogquality {name}" for name in commands.choices]
    names += [
        a.option_strings[-1]
        for c in commands.choices.values()
        for a in c._actions
        if a.option_strings
    ]
    names += [f"`{name}" for name in (*ARGUMENTS, *WATCH_ARGUMENTS, *Cause, *blogquality.__all__)]
    settings = (ROOT / "blogquality/settings.py").read_text()
    names += re.findall(r"^[A-Z_]+", settings[settings.index("# Politeness") :], re.M)
    assert [name for name in names if name not in MANUAL] == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("seeds/*.txt")), ids=lambda path: path.name)
def test_the_starter_lists_are_well_formed(path):
    assert all(seed.url for seed in read_seeds(str(path)))


def test_the_pinned_set_agrees_with_the_project():
    def pins(name):
        lines = (ROOT / name).read_text().splitlines()
        pinned = (Requirement(line) for line in lines if line[:1].isalpha())
        return {
            canonicalize_name(r.name): next(iter(r.specifier)).version
            for r in pinned
            if not r.marker or r.marker.evaluate()
        }

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pinned = pins("requirements.txt")
    indirect = [line for name in pinned for line in requires(name) or ()]
    for wanted in map(Requirement, project["dependencies"] + indirect):
        if not wanted.marker or wanted.marker.evaluate({"extra": ""}):
            assert pinned[canonicalize_name(wanted.name)] in wanted.specifier
    assert pinned.items() <= pins("requirements-dev.txt").items()
