"""Open a collection in a browser, on 127.0.0.1."""

import argparse
import os
import sys
from pathlib import Path

from blogquality.errors import INTERRUPTED, harmless

_PORT = 8737


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a collection")
    add("--port", type=int, metavar="N", help=f"default: {_PORT}, or any that is free")
    add("--model", type=Path, metavar="FILE", help="for the scores (default: DIR/model)")
    add("--rules", type=Path, metavar="FILE", help="for the verdicts (default: the example rules)")


def run(args: argparse.Namespace) -> None:
    from blogquality.app.access import KEY_VARIABLE, AppKey
    from blogquality.app.server import listen, serve
    from blogquality.app.workspace import Workspace

    key = AppKey(os.environ.get(KEY_VARIABLE, ""))
    with listen(args.port, _PORT) as listener:
        workspace = Workspace(args.folder, args.model, args.rules)
        url = key.url(listener.getsockname()[1])
        print(f"{harmless(str(args.folder))} is at {url} until you press Ctrl-C.", flush=True)
        serve(workspace, listener, key)
    workspace.close()
    sys.stdout.flush()
    os._exit(INTERRUPTED)  # an index may be half built, which is safe; its thread cannot be stopped
