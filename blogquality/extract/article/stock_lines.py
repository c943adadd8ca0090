"""Furniture that no class names, known by its wording: "Advertisement", "You may also like"."""

import re

from blogquality.extract.article.layout import Layout
from blogquality.extract.html.landmarks import HEADINGS
from blogquality.extract.html.zones import Block, Zone

_MAX_LABEL_CHARS = 60
_MAX_LINE_CHARS = 400
_AFTER_MOST = 0.6
"""The share of the prose that must come before a label, for the post to end at it."""


def _label(*wordings: str) -> re.Pattern[str]:
    return re.compile(rf"\W*(?:{'|'.join(wordings)})\W*", re.I)


# Not "Werbung" or "Реклама", with which an author declares a post to be paid for.
_AD_SLOT = _label(r"advert(?:isement)?|this slideshow requires javascript")
_SHARING = _label(
    r"(?:share|like) this(?: (?:post|article|story|entry))?(?: on \w+)?|share on \w+",
    r"sharing is caring|spread the love",
    r"teilen mit|(?:beitrag|artikel) teilen|gefällt mir|поделиться|اشتراک.گذاری|分享到",
)
_OTHER_POSTS = _label(
    r"(?:related|similar) (?:posts?|articles?|stor(?:y|ies))",
    r"you (?:may|might) (?:also )?(?:like|enjoy|be interested in)",
    r"(?:ähnliche|verwandte) (?:beiträge|artikel|posts)",
    r"das könnte (?:dich|dir|sie|ihnen|euch) auch (?:interessieren|gefallen)",
    r"похожие (?:записи|статьи|посты|материалы)|читайте также",
    r"(?:مطالب|نوشته.های) (?:مرتبط|مشابه)|相关(?:文章|推荐)|猜你喜欢",
    r"articles similaires|(?:entradas|artículos|posts|artigos) relacionad[ao]s",
    r"você (?:também )?pode gostar|te puede interesar",
)
_COMMENT_FORM = _label(
    r"(?:leave|post|add|write) a (?:reply|comment)(?: cancel reply)?",
    r"schreibe einen kommentar(?: antwort\w* abbrechen)?|kommentar (?:verfassen|schreiben)",
    r"(?:добавить|оставить) комментарий|دیدگاهتان را بنویسید|发表(?:评论|回复)",
)
_COMMENT_COUNT = _label(
    r"(?:no|one|\d+) (?:comments?|responses?)|comments? ?\(\d+\)",
    r"(?:keine?|ein|\d+) kommentare?|(?:aucun|un|\d+) commentaires?|(?:sin|\d+) comentarios?",
    r"\d+ комментари\w+|\d+ ?条评论",
)
_TOPICS = re.compile(
    r"(?:tags?|tagged(?: with| as)?|categor(?:y|ies)|labels|schlag(?:wörter|worte)|kategorien?"
    r"|метки|теги|рубрик[аи]|برچسب.ها|标签|分类)\s?[:：]|(?:posted in|filed under)\b",
    re.I,
)


def stock_blocks(layout: Layout) -> set[int]:
    """The indexes of such blocks in the post's body."""
    blocks, span, found = layout.page.blocks, layout.span, set[int]()
    most = _AFTER_MOST * layout.prose_in(layout.body)
    for index in span:
        block = blocks[index]
        if len(block.text) > _MAX_LINE_CHARS or block.zone is Zone.CODE:
            continue
        if _is_list_of_topics(block):
            found.add(index)
        if len(block.text) > _MAX_LABEL_CHARS or block.tag in ("td", "th", "li"):
            continue
        is_late = layout.prose_between(span.start, index) > most
        if _OTHER_POSTS.fullmatch(block.text):
            end = _end_of_teasers(blocks, index + 1, span.stop)
            if end > index + 1 or end == span.stop:  # or else it heads the author's own words
                found.update(range(index, end))
        elif _COMMENT_FORM.fullmatch(block.text) and is_late and not layout.is_marked:
            found.update(range(index, span.stop))
        elif _is_stock_label(block):
            found.add(index)
    return found


def _is_stock_label(block: Block) -> bool:
    return bool(
        _SHARING.fullmatch(block.text)
        or (_AD_SLOT.fullmatch(block.text) and block.tag not in HEADINGS)
        or (_COMMENT_COUNT.fullmatch(block.text) and not block.prose_chars)
    )


def _is_list_of_topics(block: Block) -> bool:
    label = block.link_chars and _TOPICS.match(block.text)
    return bool(label and 2 * block.link_chars > len(block.text) - label.end())


def _end_of_teasers(blocks: list[Block], start: int, stop: int) -> int:
    """Where a run of links ends, each of which may have a line or two beneath it."""
    end = start
    for index in range(start, stop):
        if not blocks[index].prose_chars:
            end = index + 1
        elif index > end + 1 or end == start or blocks[index].tag in HEADINGS:
            break
    return end
