"""Saved posts of the hosted platforms, against their model-labelled values."""

import re
import subprocess
import sys

from support import ENVIRONMENT, ROOT


def test_platform_author_and_completeness_are_read(shared):
    command = [sys.executable, ROOT / "benchmarks/platforms.py"]
    printed = subprocess.check_output(command, env=ENVIRONMENT, text=True)
    scores = {k: (int(n), int(of)) for k, n, of in re.findall(r"(.+): (\d+) of (\d+)", printed)}
    assert scores["platform"][0] >= 54
    assert scores["author"][0] >= 43
    assert scores["teaser, marked as that"] == (3, 3)
    assert scores["whole, marked as that"] == (52, 52)
    assert scores["comments"][0] >= 0.95 * scores["comments"][1]
