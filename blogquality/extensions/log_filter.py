"""Keep credentials out of the log, whoever writes to it."""

import logging
import re
from contextlib import suppress

from blogquality.utils.credentials import without_credentials

_SECRET_NAME = (
    r"(?:[\w-]*[_-])?(?:pass(?:word|wd)?|secret|token|(?:api)?key|authorization|cookie)(?:_ID)?"
    r"|HTTPAUTH_USER"  # many APIs take their key as the name
)
_LITERAL = r"""\s*b?(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
# A setting or a header as Python prints it within a dict, and the lines of COOKIES_DEBUG.
_SECRET_VALUE = re.compile(
    rf"('(?:{_SECRET_NAME})': \[?)(?:(?:{_LITERAL})+|\d+)|^((?:Set-)?Cookie: ).*", re.I | re.M
)


def hide_credentials(record: logging.LogRecord) -> bool:
    """A filter that lets each record pass, less the credentials in its message and traceback."""
    with suppress(TypeError, ValueError, KeyError):  # the handler reports a faulty format
        message = record.getMessage()
        if (public := _public(message)) != message:
            record.msg, record.args = public, ()
    if record.exc_info and not record.exc_text:
        record.exc_text = _public(logging.Formatter().formatException(record.exc_info))
    return True


def filter_handlers() -> None:
    for handler in logging.getLogger().handlers:
        handler.addFilter(hide_credentials)


def _public(text: str) -> str:
    return _SECRET_VALUE.sub(r"\1\2'***'", without_credentials(text))
