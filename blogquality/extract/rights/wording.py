"""What a sentence about a licence is about: the post, the whole blog, or another's work."""

import re
from enum import Enum, auto


class Subject(Enum):
    """The work that a licence is said to be for."""

    POST = auto()
    BLOG = auto()
    CONTENT = auto()
    """ "This work" or "the content", which is the blog in a footer and the post below a post."""
    OTHER = auto()
    """A picture, a theme, a font, source code or the comments."""


def _words(spaced: str, unspaced: str) -> re.Pattern[str]:
    """A pattern for whole words, and for those of scripts that have no spaces."""
    return re.compile(rf"(?<![\w-])(?:{spaced})(?!\w)|{unspaced}", re.I)


_MEDIA = (
    r"\w*(?:photo|foto|bild)(?:graph\w*|grafi\w*|s|er|quelle|nachweis)?\d*|image[ns]?|immagin[ei]"
    r"|pictures?|pics?|illustra\w+|artwork|background|drawing|cartoon|comic|cover|banner|logos?"
    r"|(?:fav|glyph|ion|oct)?icons?|[ií]con[eio]s?|icônes?|imágenes|imagem"
    r"|(?:tw|open)?e?mojis?|avatar|grafik|maps?|figure|music|musik|song|audio|videos?|flickr|wiki[mp]edia"
    r"|unsplash|pixabay|openstreetmap|фото\w*|изображени\w+"
)
_UNSPACED_MEDIA = "图片|圖片|照片|题图|封面|图标|音乐|画像|写真"
CREDIT = _words(_MEDIA, _UNSPACED_MEDIA)
"""Words that mark the credit of a picture or the like."""
_SUBJECTS = {
    Subject.OTHER: _words(
        rf"{_MEDIA}|themes?|templates?|design(?:ed)?|layout|fonts?|typeface|font ?awesome|code"
        r"|thème|tema|тема|шрифт\w*|schriftart(?:en)?|vorlage|plantilla|diseño"
        r"|software|source(?= (?:code|is|of|for))|snippets?|scripts?|library|plugin"
        r"|datasets?|data(?= (?:is|are|by|from))"
        r"|comments|contributions|kommentare|quell(?:code|text)|quot(?:ed?|ation)|excerpt"
        r"|adapted|original(?= (?:post|article|work|text|is|by))",
        f"{_UNSPACED_MEDIA}|主题|主題|テーマ|フォント|代码|源码|字体|评论|原文(?=[采以])",
    ),
    Subject.BLOG: _words(
        r"(?:this|my|our|the) (?:web ?)?(?:blog|site|log)|(?:blog|site|website)(?:['’]s)? contents?"
        r"|all (?:\w+ ){0,2}(?:contents?|posts|articles|texts?|writings?|materials?|works?)"
        r"|everything|alle (?:inhalte|beiträge|texte|artikel)|diese[sr]? (?:blogs?|webse?ite)"
        r"|ce (?:blog|site)|este (?:blog|sitio|site)|questo (?:blog|sito)|все материалы",
        "本站|本博客|本网站|本網站|所有文章|全站|当ブログ|このブログ|当サイト",
    ),
    Subject.POST: _words(
        r"this (?:blog )?(?:post|article|essay|entry|story|text|tutorial)"
        r"|dieser (?:beitrag|artikel|text)|cet article|ce billet|este artículo|questo articolo",
        "本文|此文|本篇|この記事",
    ),
    Subject.CONTENT: _words(
        r"this (?:work|page)|contents?|texts?|posts|articles|writings?|prose|materials?|inhalte?"
        r"|diese(?:s|\(s\)) werk|texte|contenus?|cette (?:œuvre|oeuvre|création)|contenidos?"
        r"|est[ae] obra|conteúdo|contenut[oi]|quest['’]opera|это произведение|материалы",
        "本作品|本著作|内容|文章|この ?作品",
    ),
}
_GRANT = _words(
    r"licen[sc]ed|licen[sc]e applies|(?:available|released|published|shared|provided|is|are) under"
    r"|dedicated to|(?:is|are)(?= ?$)|lizenziert|steh(?:t|en) unter|sous (?:la )?licence"
    r"|mise? à disposition|bajo (?:una |la )?licencia|licenciad[oa]|(?:con|la|sotto) licenza"
    r"|по лицензии",
    "采用|採用|遵循|许可|授权|授權|ライセンス",
)
_SENTENCE_END = re.compile(
    r"[.;!?]\s|[。；！]|\b(?:MIT|Apache|[AL]?GPL|BSD|OFL|[1-4]\.0)\b(?: licen[sc]e)?(?:,| and)"
)
_EXCEPTION = re.compile(r"\b(?:except|unless|excluding|apart from)\b[^,]{0,80},|\([^()]*\)", re.I)
_JOINED_TO_TEXT = re.compile(r"\W*(?:and|und|et|&|和|及)\s*(?:texts?|texte|words|content|文)", re.I)
_BORROWS = re.compile(
    r"\b(?:uses?|using|built|powered|runs on|adapted|based on|includes|contains|quotes|which)\b"
)
_QUOTATION = re.compile(r"[\"“„«「]")
_MAX_LEAD_CHARS = 40


def subject_of(before: str) -> Subject | None:
    """Given the text before a licence's name: the first subject of the last sentence with one."""
    for sentence in reversed(_SENTENCE_END.split(before)):
        if found := _first_subject(_EXCEPTION.sub(" ", sentence)):
            return found[1]
    return None


def is_grant(before: str) -> bool:
    """Whether the text before a licence's name puts a work under it, and does not just cite it."""
    sentence = _EXCEPTION.sub(" ", _SENTENCE_END.split(before)[-1])
    if not (found := _first_subject(sentence)) or found[0] > _MAX_LEAD_CHARS:
        return False
    start, subject = found
    lead = sentence[:start]
    if _QUOTATION.search(lead) or re.search(r"\b(?:if|when|that|say|says|whose)\b", lead, re.I):
        return False
    is_vague = subject is Subject.CONTENT and not re.match(
        r"(?i)th|die|ce|est|quest|это|本|こ", sentence[start:]
    )
    if re.search(r"(?i)\b(?:not|nicht)\b", sentence) or (is_vague and len(sentence) > 50):
        return False
    return bool(_GRANT.search(sentence, start))


def _first_subject(sentence: str) -> tuple[int, Subject] | None:
    """ "The content of this blog" is the blog, and "photos on this blog" are not."""
    found = {k: match for k, words in _SUBJECTS.items() if (match := words.search(sentence))}
    if (other := found.get(Subject.OTHER)) and _JOINED_TO_TEXT.match(sentence, other.end()):
        del found[Subject.OTHER]
    if not found:
        return None
    first = min(found, key=lambda subject: (found[subject].start(), -found[subject].end()))
    start = found[first].start()
    if first is Subject.BLOG and other and 0 < other.start() - found[first].end() <= 3:
        return start, Subject.OTHER  # "this site's theme"
    if _BORROWS.search(sentence, start):
        return start, Subject.OTHER  # "this post uses a drawing by Ben"
    if first is Subject.CONTENT:
        first = next((k for k in (Subject.POST, Subject.BLOG) if k in found), first)
    return start, first
