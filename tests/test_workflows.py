"""The GitHub Actions workflows of the guide, run in a scratch repository against loopback blogs."""

import re
import subprocess
from pathlib import Path
from shutil import rmtree

import pytest
import yaml

from blogquality.demo.server import Reply

from support import BIN, ENVIRONMENT, ROOT

_GUIDE = (ROOT / "docs/keeping-a-directory.md").read_text("utf-8")
WORKFLOWS = {k["name"]: k for k in map(yaml.safe_load, re.findall("```yaml(.*?)```", _GUIDE, re.S))}
RULES = '[[rule]]\nname = "in English"\ncolumn = "language"\nequals = "en"\n'
_STAND_INS = {
    "pip": "",
    "blogquality": f'exec {BIN}/blogquality "$1" --allow-local -s DOWNLOAD_DELAY=0 '
    '-s RETRY_TIMES=0 "${@:2}"',
    # As on GitHub, a branch can have only one open pull request.
    "gh": '[ "$2" = create ] && [ -e ../pull-request ] && exit 1\n'
    'echo "$2" | cat - "${@: -1}" > ../pull-request',
}


def steps_of(name):
    (job,) = WORKFLOWS[name]["jobs"].values()
    return job["steps"]


class Repository:
    """A clone with the keeper's list and rules, and what a runner has around it."""

    def __init__(self, folder, lines):
        self.folder, self.clone = folder, folder / "clone"
        for name in ("bin", "temp", "clone"):
            (folder / name).mkdir()
        for name, script in _STAND_INS.items():
            (folder / "bin" / name).write_text(f"#!/bin/bash\n{script}\n")
            (folder / "bin" / name).chmod(0o755)
        self._environment = ENVIRONMENT | {
            "PATH": f"{folder}/bin:{ENVIRONMENT['PATH']}",
            "GIT_CONFIG_GLOBAL": "/dev/null",
            "RUNNER_TEMP": str(folder / "temp"),
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
        }
        self.git("init", "--bare", "../origin")
        self.git("init", "--initial-branch", "main")
        self.git("remote", "add", "origin", "../origin")
        self.commit(lines)

    def git(self, *words):
        words = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@moss.test", *words]
        return subprocess.check_output(words, cwd=self.clone, env=self._environment, text=True)

    def commit(self, lines, rules=RULES):
        (self.clone / "blogs.txt").write_text("".join(f"{line}\n" for line in lines))
        (self.clone / "rules.toml").write_text(rules)
        self.git("add", "blogs.txt", "rules.toml")
        self.git("commit", "-m", "Edit the list")

    def propose(self, lines, rules=RULES):
        """Check out the merge of a pull request, as GitHub does."""
        self.git("checkout", "-B", "proposal", "main")
        self.commit(lines, rules)
        self.git("checkout", "--detach", "main")
        self.git("merge", "--no-ff", "--no-edit", "proposal")

    def run(self, workflow):
        """The job's exit status, its log and its summary."""
        (summary := self.folder / "summary").write_text("")
        for script in filter(None, (step.get("run") for step in steps_of(workflow))):
            done = subprocess.run(
                ["bash", "-e", "-c", script],
                cwd=self.clone,
                env=self._environment,
                capture_output=True,
                text=True,
            )
            if done.returncode:
                break
        return done.returncode, done.stdout + done.stderr, summary.read_text()


@pytest.mark.parametrize("name", ["Vet", "Tend"])
def test_no_expression_is_pasted_into_a_script(name):
    assert not any("${{" in step.get("run", "") for step in steps_of(name))


def test_a_pull_request_can_only_read():
    assert WORKFLOWS["Vet"]["permissions"] == {"contents": "read"}


def test_vetting_pull_requests(git, web, tmp_path):
    listed, english, german = web.blog(), web.blog(), web.blog(language="de")
    busy = web.host({"/": Reply(b"", status=503)})
    base = ["# Our blogs", listed.url]
    repository = Repository(tmp_path, base)

    repository.propose([listed.url, "", "# Only a comment is new"])
    assert repository.run("Vet") == (0, "", "")

    # The only old line is spelled anew, which does not list its blog twice.
    repository.propose([f"{listed.url}/", f"{english.url}  # by Ben\r"])
    status, log, summary = repository.run("Vet")
    assert (status, summary.count("### Passes")) == (0, 2), log

    odd = ["--json", "$(touch marker) `touch marker`; *"]
    repository.propose([*base, german.url, f"{listed.url}/", *odd], RULES.replace('"en"', '"de"'))
    status, log, summary = repository.run("Vet")
    assert (status, summary.count("### Fails"), "::error::" in log) == (3, 4, True), log
    assert "language is de" in summary
    assert not list(tmp_path.rglob("marker"))

    repository.propose([*base, busy.url])
    status, log, summary = repository.run("Vet")
    assert (status, "::warning::" in log, "503" in summary) == (4, True, True), log


def test_tending_with_and_without_the_history(git, web, tmp_path):
    staying, moved, failing = web.blog(), web.blog(), web.host({"/": Reply(b"", status=503)})
    old = web.host({"/": Reply(b"", status=301, headers={"Location": moved.url + "/"})})
    lines = ["# Our blogs", f"{staying.url}/", f"{old.url}/", f"{failing.url}/"]
    repository, request = Repository(tmp_path, lines), tmp_path / "pull-request"
    (cache,) = (
        step["with"]["path"] for step in steps_of("Tend") if "cache" in step.get("uses", "")
    )

    for action in ("create", "edit"):
        status, log, summary = repository.run("Tend")
        assert (status, request.read_text()) == (0, f"{action}\n{summary}"), log
        assert moved.url in summary
        proposed = repository.git("show", "origin/tend:blogs.txt").splitlines()
        assert proposed == [line.replace(old.url, moved.url) for line in lines]
        assert repository.git("diff", "--name-only", "HEAD^", "origin/tend") == "blogs.txt\n"
        repository.git("reset", "--hard", "HEAD^")
        if action == "create":
            rmtree(Path(repository.clone, cache))

    repository.git("merge", "origin/tend")
    request.unlink()
    status, log, summary = repository.run("Tend")
    assert (status, request.exists(), failing.url in summary) == (0, False, True), log
