"""Open a collection in a browser, on 127.0.0.1."""

import argparse
import logging
import os
import socket
import sys
from pathlib import Path

from blogquality.errors import INTERRUPTED, UserError, harmless

_PORT = 8737


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a collection")
    add("--port", type=int, metavar="N", help=f"default: {_PORT}, or any that is free")
    add("--model", type=Path, metavar="FILE", help="for the scores (default: DIR/model)")
    add("--rules", type=Path, metavar="FILE", help="for the verdicts (default: the example rules)")


def run(args: argparse.Namespace) -> int:
    from waitress import serve

    from blogquality.app.server import create_app
    from blogquality.app.workspace import Workspace

    with _listener(args.port) as listener:
        space = Workspace(args.folder, args.model, args.rules)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        print(harmless(f"{args.folder} is at {address} until you press Ctrl-C."), flush=True)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        serve(create_app(space), sockets=[listener], threads=6, _quiet=True, ident="blogquality")
    space.close()
    sys.stdout.flush()
    os._exit(INTERRUPTED)  # an index may be half built, which is safe; its thread cannot be stopped


def _listener(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return socket.create_server(("127.0.0.1", 0))
        raise UserError(f"cannot listen on port {port}; give another with --port") from error
