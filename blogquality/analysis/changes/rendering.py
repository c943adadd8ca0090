"""Lay an archived page out in Chromium, with no script and no network."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Self

from blogquality.errors import UserError
from blogquality.extract.html.boxes import Box
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import (
    NUMBER,
    Segment,
    numbered_tree,
    segment,
    without_unseen,
)

Assets = Callable[[str], tuple[bytes, str] | None]
"""A URL's body and content type."""
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
# Every request is answered here. These close what bypasses that, such as a preconnect.
_NO_NETWORK = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-quic"]
_MILLISECONDS = 30_000
# An element that only holds floats has no height of its own.
_MEASURE = """() => {
    const boxes = {}, range = document.createRange();
    for (const element of document.querySelectorAll('[data-box]')) {
        range.selectNodeContents(element);
        const rectangles = [element, range].map(each => each.getBoundingClientRect());
        const r = rectangles.find(r => r.width && r.height);
        if (r) boxes[element.dataset.box] = [r.left, r.top, r.right, r.bottom];
    }
    return boxes;
}"""


@dataclass(frozen=True)
class Rendering:
    """A page as Chromium laid it out: its segments, with their rectangles."""

    segments: list[Segment]
    missing: list[str]
    """The style sheets and images that the archive lacks. With any, the layout is approximate."""


class Browser:
    """A headless Chromium that lays archived pages out. Use it as a context manager."""

    def __init__(self) -> None:
        try:
            from playwright.sync_api import Error, sync_playwright
        except ImportError:
            raise UserError('rendering needs an extra; run pip install ".[render]"') from None
        program = next(filter(None, map(shutil.which, _BROWSERS)), None)
        if program is None:
            raise UserError("rendering needs Chromium; install it, so that chromium is on the PATH")
        self._error = Error
        with ExitStack() as stack:
            try:
                driver = stack.enter_context(sync_playwright())
                browser = driver.chromium.launch(executable_path=program, args=_NO_NETWORK)
                stack.callback(browser.close)
                # A tab is slow to open, so one serves all pages. Routing turns its cache off.
                self._tab = browser.new_page(
                    viewport={"width": 1280, "height": 900}, java_script_enabled=False, offline=True
                )
            except Error as error:
                raise UserError(
                    f"cannot start {program}: {error.message.splitlines()[0]}"
                ) from error
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def render(self, page: Page, assets: Assets) -> Rendering:
        """Lay a page out, answering its requests for style sheets and images from `assets`."""
        tree = numbered_tree(page)
        with self._showing(page.url, tree.html or "", assets) as missing:
            boxes = {n: Box(*box) for n, box in self._tab.evaluate(_MEASURE).items()}
        segments = segment(
            without_unseen(tree), lambda node: boxes.get(node.attrs.get(NUMBER) or "")
        )
        return Rendering(segments, sorted(set(missing)))

    def screenshot(self, url: str, markup: str, assets: Assets) -> bytes:
        """The whole of a page, as a PNG image."""
        with self._showing(url, markup, assets):
            return self._tab.screenshot(full_page=True, timeout=_MILLISECONDS)

    @contextmanager
    def _showing(self, url: str, markup: str, assets: Assets) -> Iterator[list[str]]:
        """Load a page. Gives the URLs of the style sheets and images that it lacks."""
        missing: list[str] = []
        pending = [re.sub(r'loading="lazy"', "", markup).encode(errors="replace")]

        def answer(route: Any) -> None:
            request = route.request
            if request.resource_type == "document":  # after the first: a frame, or a refresh
                status, body = (200, pending.pop()) if pending else (204, b"")
                route.fulfill(status=status, body=body, content_type="text/html; charset=utf-8")
            elif found := assets(request.url):
                headers = {"Access-Control-Allow-Origin": "*"}
                route.fulfill(body=found[0], content_type=found[1], headers=headers)
            else:
                if request.resource_type in ("stylesheet", "image"):
                    missing.append(request.url)
                route.abort()

        tab = self._tab
        try:
            tab.route("**/*", answer)
            tab.goto(url, timeout=_MILLISECONDS)
            yield missing
            tab.goto("about:blank")  # so that nothing of this page asks the next one's archive
        except self._error as error:
            raise UserError(f"cannot render {url}: {error.message.splitlines()[0]}") from error
        finally:
            tab.unroute("**/*")
