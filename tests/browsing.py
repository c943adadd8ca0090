"""The app on a port of this process, and a browser to look at it."""

import logging
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from threading import Thread

from selectolax.lexbor import LexborHTMLParser
from werkzeug.serving import make_server

from blogquality.app.access import AppKey
from blogquality.app.server import create_app
from blogquality.app.workspace import Workspace

from support import APPS, WINDOWS, opened_app, wait_for

CHROMIUM_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*",
    "--no-proxy-server",
    # The rest saves CPU: no window's furniture, and no new process or frame for each page.
    "--kiosk",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-site-isolation-trials",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,RenderDocument,"
    "SpareRendererForSitePerProcess,HttpsUpgrades,PaintHolding",
]


@contextmanager
def served_in_process(folder, port=0, *, waits=True, key=""):
    """By default once its indexes are built. It must log no complaint."""
    complaints = BufferingHandler(1_000)
    complaints.setLevel(logging.WARNING)
    logging.getLogger("blogquality.app").addHandler(complaints)
    workspace = Workspace(folder, None, None)
    key = AppKey(key)
    flask = create_app(workspace, key)
    server = make_server("127.0.0.1", port, flask, threaded=True)
    Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        wait_for(lambda: not (waits and workspace.is_indexing))
        with opened_app(key.url(server.port)) as app:
            app.port, app.workspace, app.flask, app.key = server.port, workspace, flask, key.text
            yield app
    finally:
        server.shutdown()
        server.server_close()
        workspace.close()
        wait_for(lambda: not workspace.training)
        logging.getLogger("blogquality.app").removeHandler(complaints)
    assert complaints.buffer == []


@contextmanager
def chromium_window(program):
    """A context of Chromium, in which to open tabs. It has the cookie of every running app."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS) as chromium,
    ):
        WINDOWS.append(window := chromium.new_context())
        try:
            for app in APPS:
                app.admit(window)
            yield window
        finally:
            WINDOWS.remove(window)


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def press(tab, key):
    """A key that leads to another page."""
    with tab.expect_navigation():
        tab.keyboard.press(key)


def texts(answer, selector):
    """The text of each matching element in an answer of the app."""
    return [" ".join(node.text().split()) for node in LexborHTMLParser(answer.text).css(selector)]


def links(answer, selector):
    """Their targets, in the form that `App.get` takes."""
    return [node.attributes["href"][1:] for node in LexborHTMLParser(answer.text).css(selector)]
