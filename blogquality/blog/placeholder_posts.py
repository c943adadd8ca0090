"""The sample content that engines and themes install, which many blogs never remove."""

import re

from blogquality.extract.html.page import Page
from blogquality.extract.text.words import words
from blogquality.platforms.recognition import PATTERNS

_TEXT = re.compile(
    rf"{PATTERNS.sample_post}|This is (?:your (?:very )?first post|an example (?:post|page))"
    r"|This is (?:\W*|<strong>)bold\b|Lorem ipsum dolor sit amet"
)
_TITLE = re.compile(
    r"\W*(?:hello,? world|hallo welt|привет,? мир|سلام دنیا|世界，您好|test(?: post)?|untitled"
    r"|(?:my )?first[ _-]?post|sample page)\W*",
    re.I,
)
_TAG = re.compile(r"<[^<>]*>")
_WELCOME = re.compile(rf"^[^.!。]{{0,40}}(?:{PATTERNS.greeting})[^.!。]{{0,25}}[.!。]")
_TEST_WORDS, _SAMPLE_WORDS = 5, 35
_PLACEHOLDER = re.compile(rf"{PATTERNS.sample_phrase}|john doe|lorem ipsum")
_ENGINES_LINE = re.compile(
    r"(?:recent|latest|last \d+) (?:content|posts|notes) (?:on|in|from) "
    r"|(?:a )?(?:\w+ ){0,3}theme for "
    r"|(?:(?:site|blog|your|my|example\w*) )*description\W*$"
    rf"|{PATTERNS.stock_description}|\W*$",
    re.I,
)
_PLACEHOLDER_URL = re.compile(
    r"//(?:www\.)?(?:example\d?\.(?:com|org)|yoursite\.com|localhost)\b|/(?:your-?(?:user)?name|username)/?$"
)


def is_placeholder_text(text: str) -> bool:
    """Whether a text starts like a sample post that comes with an engine or a theme."""
    return bool(_TEXT.search(text, 0, 400))


def is_placeholder_post(title: str, html: str) -> bool:
    """Whether a post is an engine's sample or a mere test. A "Hello world" may be the author's."""
    if is_placeholder_text(html):
        return True
    if not _TITLE.fullmatch(title):
        return False
    text = _TAG.sub(" ", html[:5_000])
    length = len(words(text))
    return length <= _TEST_WORDS or (length < _SAMPLE_WORDS and bool(_WELCOME.search(text)))


def is_placeholder_description(text: str) -> bool:
    """Whether a blog's line about itself is one that an engine or a theme has written."""
    return bool(_PLACEHOLDER.search(text.lower()) or _ENGINES_LINE.match(text))


def placeholders_in(page: Page) -> list[str]:
    """The theme's sample phrases and links that are still on a page, each described."""
    text = f"{page.title} {page.meta('author')} {page.meta('description')} {page.text[:20_000]}"
    found = [f'says "{phrase}"' for phrase in _PLACEHOLDER.findall(text.lower())]
    found += [
        f"link to {k.url}"
        for k in page.links
        if not k.is_internal and _PLACEHOLDER_URL.search(k.url)
    ]
    return list(dict.fromkeys(found))
