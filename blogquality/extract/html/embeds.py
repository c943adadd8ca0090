"""The other sites that a page calls on when it is shown."""

import re
from collections.abc import Iterator

from blogquality.extract.html.page import Page, source_of

_LOADERS = "script[src], iframe[src], img[src], embed[src], script[data-src], iframe[data-src]"
_URL = re.compile(r"""(?://|["']\.?)((?:[a-z0-9-]{1,63}\.){1,6}[a-z]{2,12}/[^\s"'<>)]{0,100})""")
_MAX_SCRIPT_CHARS = 100_000


def embedded_urls(page: Page) -> Iterator[tuple[str, str]]:
    """Each element's name and the URL that it loads, less the scheme.

    Most services are loaded by a few lines of inline script, so URLs in those count too.
    """
    for node in page.css(_LOADERS):
        source = source_of(node.attributes)
        if "//" in source[:8]:
            yield node.tag or "", source.partition("//")[2]
    for node in page.css("script:not([src], [type*=json])"):
        for url in _URL.findall(node.text()[:_MAX_SCRIPT_CHARS].replace("\\/", "/")):
            yield "inline script", url
