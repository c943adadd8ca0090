"""Tell whether a feed's entry is cut off, as by "…" or "Continue reading"."""

import re

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.html.outline import Anchor
from blogquality.extract.html.zones import Zone

_READ_ON = (
    r"(?:continue|keep) reading|read (?:more|on)"
    r"|read the (?:rest(?: of this \w+)?|(?:full|whole) (?:post|article|story))"
    r"|weiter ?lesen|mehr lesen|lees (?:meer|verder)|verder lezen"
    r"|läs mer|fortsätt läsa|læs (?:mere|videre|resten)|les (?:mer|videre)"
    r"|lue lisää|jatka lukemista"
    r"|lire la suite(?: de)?|continuer (?:la lecture(?: de)?|à lire)"
    r"|leer más|(?:seguir|sigue|continuar|continúa) leyendo|(?:leia|ler) mais"
    r"|continu(?:e|ar) (?:lendo|a ler)|continua (?:a leggere|llegint)|leggi (?:tutto|di più)"
    r"|llegeix més|citește mai (?:mult|departe)|continuă (?:lectura|să citești)"
    r"|czytaj (?:dalej|więcej)|číst (?:dál|dále|více)|pokračovat ve čtení"
    r"|olvass tovább|tovább olvasom|devamını oku|okumaya devam et"
    r"|baca selengkapnya|lanjutkan membaca|đọc (?:tiếp|thêm)"
    r"|читать (?:далее|дальше|полностью)|читати далі|продовжити читання|прочетете (?:още|повече)"
    r"|διαβάστε περισσότερα|συνέχεια ανάγνωσης|המשך (?:קריאה|לקרוא)|קרא עוד"
    r"|ادامه\W?ی? (?:مطلب|خواندن)|بیشتر بخوانید|اقرأ المزيد|متابعة (?:ال)?قراءة"
    r"|और पढ़ें|पढ़ना जारी रखें|더 ?보기|계속 읽기"
)
_UNSPACED = (
    r"阅读全文|閱讀全文|继续阅读|繼續閱讀|阅读更多|閱讀更多|続きを読む|もっと読む|อ่านต่อ|อ่านเพิ่มเติม"
)
_PHRASE = rf"(?<!\w)(?:{_READ_ON})|{_UNSPACED}"
# With a full stop, the words end a sentence of the post: "I should read more."
_ENDING = re.compile(rf"(?:…|\.\.\.)\W*$|(?:{_PHRASE})[^\w.!?。]*$", re.I)
_LABEL = re.compile(rf"\W*(?:{_PHRASE}|more|mehr|weiter|suite|más|далее|подробнее|更多)\W*", re.I)
_JUMP = re.compile(r"#more(?:-\d+)?$")
_TAIL_CHARS = 60


def is_cut_off(entry: Entry) -> bool:
    """Whether the entry ends in an ellipsis, or in an invitation to read the rest."""
    outline = entry.outline
    prose = [n for n, block in enumerate(outline.blocks) if block.zone is not Zone.CODE]
    for index in reversed(prose[-2:]):
        text = outline.blocks[index].text
        anchors = [anchor for anchor in outline.anchors if anchor.block == index]
        if _ends_cut(text, entry) or (anchors and _leads_on(anchors[-1], text, entry)):
            return True
        # Plug-ins add a line after the cut: "The post <a>Title</a> appeared first on …".
        if not any(_is_to_post(anchor, entry) for anchor in anchors):
            break
    return False


def _ends_cut(text: str, entry: Entry) -> bool:
    """Themes repeat the title after the words, for screen readers."""
    before, title, after = text.rpartition(entry.title) if entry.title else ("", "", "")
    endings = (text, before + after) if title else (text,)
    return any(_ENDING.search(ending[-_TAIL_CHARS:]) for ending in endings)


def _leads_on(anchor: Anchor, text: str, entry: Entry) -> bool:
    """Whether a block ends in a link to the rest of the post, in whatever language."""
    before, label, after = text.rpartition(anchor.label) if anchor.label else ("", "", "")
    if not label or any(map(str.isalnum, after)):
        return False
    if _JUMP.search(anchor.href):
        return True
    return _is_to_post(anchor, entry) and bool(_LABEL.fullmatch(label) or _ends_cut(before, entry))


def _is_to_post(anchor: Anchor, entry: Entry) -> bool:
    own = urls.resolve(entry.link, "") if entry.link else None
    url = own and urls.resolve(own, anchor.href)
    # A link with a fragment leads to a footnote, or to the comments.
    return bool(own and url and "#" not in anchor.href and urls.identity(url) == urls.identity(own))
