"""Load all that a crawl or the app needs, and then fork a process for each request of zygote.py."""

import atexit
import fcntl
import gc
import json
import os
import pkgutil
import resource
import runpy
import select
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path

SCRIPTS = entry_points(group="console_scripts")
status = 1


def leave():
    """Called last of all at exit: taking the modules apart would only cost time."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def load():
    from blogquality.utils.process import prepare_process

    prepare_process()
    import blogquality
    from blogquality.features import COLUMNS

    import savings
    from support import blog

    savings.apply()
    ours = [module.name for module in pkgutil.walk_packages(blogquality.__path__, "blogquality.")]
    for name in (
        *(name for name in ours if not name.endswith((".__main__", ".worker"))),
        *("scrapy.cmdline", "scrapy.core.engine", "scrapy.core.downloader.handlers.http11"),
        *("scrapy.extensions.remote_control", "scrapy.extensions.telnet"),
        *("datasketch", "feedparser", "sklearn.ensemble", "waitress"),
    ):
        import_module(name)
    for text in ("Measuring a blog loads the models and the lists of words.", "花园里的苔藓和蕨类"):
        measured = blog(f"<p>{text * 20}", items=[{"link": "/1", "description": text * 20}])
        for column in COLUMNS:
            column.value(measured)
    gc.freeze()


def serve(listener):
    """Returns only in a child, with its request and the descriptors that came with it."""
    lines = {}
    while True:
        ready = select.select([listener, sys.stdin], [], [], 0.01 if lines else None)[0]
        if sys.stdin in ready:  # pytest has ended
            for pid in lines:
                os.kill(pid, signal.SIGKILL)
            sys.exit()
        if ready:
            line = listener.accept()[0]
            files = socket.recv_fds(line, 1, 8)[1]
            with line.makefile("rb") as reader:
                request = reader.readline()
            if not (pid := os.fork()):
                for each in (listener, line, *lines.values()):
                    each.close()
                return json.loads(request), files
            for file in files:
                os.close(file)
            tell(lines.setdefault(pid, line), pid)
        while lines and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with lines.pop(ended[0]) as line:
                tell(line, os.waitstatus_to_exitcode(ended[1]))


def tell(line, number):
    with suppress(OSError):  # the one who asked has been killed
        line.sendall(b"%12d" % number)


def become(request, files):
    words, cwd, environment, numbers, limits = request
    files.append(os.open(os.devnull, os.O_RDONLY))
    aside = [fcntl.fcntl(file, fcntl.F_DUPFD, max(*numbers, *files) + 1) for file in files]
    for file in files:
        os.close(file)
    for file, number in zip(aside, [*numbers, 0], strict=True):
        os.dup2(file, number)
        os.close(file)
    for limit, most in limits:
        resource.setrlimit(limit, (most, most))
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = environment["PYTHONPATH"].split(os.pathsep)
    sys.argv = words
    if words[0] == "-m":
        del sys.argv[0]
        runpy.run_module(words[0], run_name="__main__")
    elif words[0].endswith(".py"):
        runpy.run_path(words[0], run_name="__main__")
    else:
        sys.exit(SCRIPTS[Path(words[0]).name].load()())


if __name__ == "__main__":
    atexit.register(leave)
    load()
    job = serve(socket.socket(fileno=int(os.environ["LISTENER"])))
    try:
        become(*job)
        status = 0
    except SystemExit as stop:
        status = 1 if isinstance(stop.code, str) else stop.code or 0
        raise
