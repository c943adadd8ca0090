import io
import sys
import threading

import pytest

from blogquality.utils import progress as bars


class Terminal(io.StringIO):
    """Standard error as a terminal, which tells when a bar has reached half."""

    def __init__(self):
        super().__init__()
        self.is_half_done = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        written = super().write(text)
        if "50%" in text:
            self.is_half_done.set()
        return written


def terminal(monkeypatch, delay):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(bars, "_DELAY_SECONDS", delay)
    monkeypatch.setattr(sys, "stderr", Terminal())
    return sys.stderr


def test_quick_work_shows_nothing(monkeypatch):
    screen = terminal(monkeypatch, delay=600)
    assert list(bars.tracked("ab", "Reading", 2)) == ["a", "b"]
    assert screen.getvalue() == ""


def test_bars_nest_and_an_error_gives_the_terminal_back(monkeypatch):
    screen = terminal(monkeypatch, delay=0)
    letters = bars.tracked("ab", "Reading", 2)
    with pytest.raises(KeyError), bars.progress("Exporting"):
        for letter in letters:
            if letter == "b":
                assert screen.is_half_done.wait(60)
                raise KeyError
    assert "Exporting" in screen.getvalue() and "Reading" in screen.getvalue()
    assert sys.stderr is screen
    assert screen.getvalue().count("\x1b[?25h") == 1  # the cursor is shown again
