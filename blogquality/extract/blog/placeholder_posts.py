"""The sample content that engines and themes install, which many blogs never remove."""

import re

from blogquality.extract.html.page import Page

_TEXT = re.compile(
    r"Welcome to (?:<[^<>]*>)?(?:Hexo|WordPress|Ghost|Jekyll)"
    r"|find this post in your _posts directory"
    r"|Willkommen (?:bei|zur deutschen Version von) WordPress|欢迎使用 ?WordPress"
    r"|This article offers a sample of basic Markdown|Emoji can be enabled in a Hugo project"
    r"|Mathematical notation in a Hugo project|Hugo ships with several Built-in Shortcodes"
    r"|Lorem (?:ipsum dolor sit amet|est tota propiore)"
)
_TITLE = re.compile(
    r"\W*(?:hello,? world|hallo welt|привет,? мир|سلام دنیا|世界，您好|test(?: post)?|untitled"
    r"|(?:my )?first[ _-]?post|sample page)\W*",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"my new hugo site|just another wordpress|your awesome title|write an awesome description"
    r"|john doe|lorem ipsum|a pelican blog|you can (?:modify those|add) links|my octopress blog"
    r"|a blogging framework for hackers|eine weitere wordpress|又一个 ?wordpress"
    r"|mindblown: a blog about philosophy"
)
_PLACEHOLDER_URL = re.compile(
    r"//(?:www\.)?(?:example\d?\.(?:com|org)|yoursite\.com|localhost)\b|/(?:your-?(?:user)?name|username)/?$"
)


def is_placeholder_text(text: str) -> bool:
    """Whether a text starts like a sample post that comes with an engine or a theme."""
    return bool(_TEXT.search(text, 0, 400))


def is_placeholder_post(title: str, html: str) -> bool:
    """Whether a post is a placeholder, by its title, such as "Hello world", or by its text."""
    return bool(_TITLE.fullmatch(title)) or is_placeholder_text(html)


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
