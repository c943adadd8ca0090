"""A real WordPress and a real Ghost. The cases are in wordpress_cases.py and ghost_cases.py.

Each engine has one test, so that one instance serves all cases however the suite is shared out.
"""

import os
import subprocess
import sys
from pathlib import Path

from support import ROOT, need, require

# A database has no passwords and the pages link outside, hence a network of loopback alone.
# When the first process of a PID namespace ends, in whatever way, the kernel ends the others.
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child"]


def assert_cases_pass(engine, shared, tmp_path):
    need("ip")
    need("unshare")
    require((shared / engine).is_dir(), shared / engine)
    may_isolate = subprocess.run([*ISOLATED, "true"], check=False).returncode == 0
    require(may_isolate, "leave to make namespaces")

    cases = Path(__file__).with_name(f"{engine}_cases.py")
    words = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", cases]
    result = subprocess.run(
        [*ISOLATED, *words, "--basetemp", tmp_path / "cases"],
        cwd=ROOT,
        env={name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")},
        capture_output=True,
        text=True,
        timeout=1200,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_rows_and_posts_agree_with_a_real_wordpress(
    wordpress, chromium, epubcheck, hugo, wget, shared, tmp_path
):
    assert_cases_pass("wordpress", shared, tmp_path)


def test_rows_and_posts_agree_with_a_real_ghost(ghost, chromium, epubcheck, hugo, shared, tmp_path):
    assert_cases_pass("ghost", shared, tmp_path)
