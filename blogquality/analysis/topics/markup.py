"""Take out the markup that is left in a text, since its words tell nothing of the subject."""

import html
import re

from blogquality.platforms.recognition import PATTERNS

_ENTITY = re.compile(r"&(?:amp;)?#?\w{2,10};")
_MARKUP = re.compile(
    r"""</?[a-z][\w:-]{0,30}(?:\s[^<>=\n]{0,40}=[^<>\n]{0,500})?\s?/?>  # a tag
    | <[a-z]\w{0,10}\s(?=[\w-]{1,30}=)  # the start of one that an excerpt has cut off
    | (?<![\w-])[a-z-]{1,30}=["“”][^"“”\n]{0,500}["“”]?  # an attribute
    | \{[{%][^{}\n]{0,300}[}%]\}  # a tag of a template language
    | \\(?:begin|end)\{\w{1,20}\*?\} | \\[a-z]+  # TeX
    | (?<=\])\([^\s()]{1,500}\)  # the target of a link in Markdown
    | https?://[!-~]+
    """
    rf"| \[/?(?:{PATTERNS.shortcode})\b",
    re.I | re.X,
)


def without_markup(text: str) -> str:
    """A text less its entities, tags, template code, TeX commands and URLs.

    They come from inline code, from formulas that a script sets, and from faulty templates.
    """
    text = _ENTITY.sub(lambda entity: html.unescape(html.unescape(entity[0])), text)
    return _MARKUP.sub(" ", text)
