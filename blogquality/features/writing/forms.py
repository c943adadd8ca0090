"""Tell what a post tries to be, by its structure alone, so that it works in any language."""

import re
from dataclasses import dataclass

from blogquality.extract.html.zones import Block
from blogquality.features.writing.length import length_of, rough_word_count
from blogquality.utils.caching import cached_property

FORMS = ("article", "note", "poem", "recipe", "photo", "links", "fiction")
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_NOT_RUNNING_TEXT = (*HEADINGS, "li", "td", "th", "dt", "dd", "figcaption", "caption")
_MAX_BLOCKS, _MAX_CHARS = 300, 200_000
# Lengths are in English words.
_NOTE, _COMMENTARY, _VERSE_LINE, _INGREDIENT_LINE, _CAPTION = 100, 250, 11, 14, 50
_LEAST_VERSES, _LEAST_PICTURES, _LEAST_LINKS, _LEAST_SPEECHES = 4, 3, 5, 4
_STANZA = 2.5
"""Lines to a paragraph, on average."""
_AMOUNT = re.compile(
    r"[\d½¼¾⅓] ?(?:(?:k?gr?|[mcd]l|oz|lbs?|(?:cup|tbsp|tsp|t\w+spoon|gram|taza|xícara|sendok)\w*"
    r"|[ET]L|cucha\w+|cucchia\w+|colher\w*|cuill\w+|łyż\w+|szklan\w+|к?гр?|мл|ст)(?!\w)"
    r"|克|毫升|[大小汤茶]?[勺匙]|큰술|작은술|컵)|[大小]さじ",
    re.I,
)
_COUNT_FIRST = re.compile(r"[\d½¼¾⅓][\d/,.–-]{0,4}(?<![.]) ?[^\W\d]")
_SENTENCE_END = re.compile(r"[.!?](?: |$)|[。！？।]")
_NOT_IN_VERSE = re.compile(r"[\d=/_{}<>|$]")
_DATE = re.compile(r"(?:\d\d?\W{1,3}){0,2}(?:19|20)\d\d(?:\D\d\d?){0,2}")
_SPEECH = re.compile(r"[\"“„«»「『‘]|[—–―-] ?[^\W\d]|[—–―-] ?[¿¡]")


@dataclass
class WholePost:
    """The structure of a post whose whole text is known."""

    title: str
    url: str
    blocks: list[Block]
    """Its prose, without code listings."""
    pictures: int = 0
    sources: frozenset[str] = frozenset()
    """The other sites that it links to, less pictures, affiliate links and what every post has."""
    own_links: int = 0
    """How many other posts of its blog it links to."""
    has_code: bool = False
    has_quote: bool = False
    stated_form: str | None = None
    """What its markup says that it is."""

    @property
    def cited_sites(self) -> int:
        return len(self.sources)

    @cached_property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)[:_MAX_CHARS]

    @cached_property
    def word_count(self) -> int:
        return rough_word_count(self.text)

    @cached_property
    def length(self) -> float:
        """In English words, whatever its script."""
        return length_of(self.text)

    @cached_property
    def paragraphs(self) -> list[Block]:
        """Its running text: no heading, list, table or caption."""
        return [k for k in self.blocks[:_MAX_BLOCKS] if k.tag not in _NOT_RUNNING_TEXT]

    @property
    def paragraph_lengths(self) -> list[float]:
        """In English words. Of text that no `<p>` parts, each line is taken for a paragraph."""
        marked = [self._length_of(k) for k in self.paragraphs if k.tag == "p"]
        return marked or [self._length_of(k) / (k.breaks + 1) for k in self.paragraphs]

    @cached_property
    def form(self) -> str:
        """One of `FORMS`."""
        if self.stated_form:
            return self.stated_form
        tests = (
            ("recipe", self._is_recipe),
            ("photo", self._is_photo_essay),
            ("links", self._is_link_post),
            ("poem", self._is_poem),
            ("fiction", self._is_fiction),
        )
        found = None if self.has_code else next((form for form, test in tests if test()), None)
        return found or ("note" if self.length < _NOTE and not self.has_code else "article")

    def _length_of(self, block: Block) -> float:
        return self.length * len(block.text) / len(self.text)

    def _in_short_lines(self, blocks: list[Block], most: int) -> list[Block]:
        return [k for k in blocks if self._length_of(k) <= most * (k.breaks + 1)]

    def _is_recipe(self) -> bool:
        """Short lines with amounts, or with counts such as "2 eggs", and some text on the steps."""
        lines = self._in_short_lines(self.blocks[:_MAX_BLOCKS], _INGREDIENT_LINE)
        amounts = [min(len(_AMOUNT.findall(k.text)), k.breaks + 1) for k in lines]
        counts = sum(
            bool(_COUNT_FIRST.match(k.text)) for k, n in zip(lines, amounts, strict=True) if not n
        )
        return sum(amounts) >= 2 and sum(amounts) + counts >= 3

    def _is_photo_essay(self) -> bool:
        return self.pictures >= _LEAST_PICTURES and self.length <= _CAPTION * self.pictures

    def _is_link_post(self) -> bool:
        """A list of links with a few words on each, or a quotation with a link and a remark."""
        if self.cited_sites >= _LEAST_LINKS:
            return self.length <= _CAPTION * self.cited_sites
        return self.has_quote and self.cited_sites > 0 and self.length <= _COMMENTARY

    def _is_poem(self) -> bool:
        """Nearly all in short lines, many of which end before their sentence does."""
        verses = self._in_short_lines(self.paragraphs, _VERSE_LINE)
        lines, text = sum(k.breaks + 1 for k in verses), "\n".join(k.text for k in verses)
        if lines < _LEAST_VERSES or len(text) < 0.7 * len(self.text) or self.cited_sites > 1:
            return False
        ends = sum(len(_SENTENCE_END.findall(k.text)) for k in verses)
        # In stanzas, a poet may well end most lines with a full stop.
        most_ends = 0.8 if lines >= _STANZA * len(verses) else 0.5
        odd = len(_NOT_IN_VERSE.findall(_DATE.sub("", text, count=1)))  # a poet may date a poem
        return ends <= most_ends * lines and odd < 0.02 * len(text)

    def _is_fiction(self) -> bool:
        """Many of its paragraphs open with speech, and it cites next to nothing."""
        speeches = sum(bool(_SPEECH.match(k.text)) for k in self.paragraphs)
        is_dialogue = speeches >= max(_LEAST_SPEECHES, 0.15 * len(self.paragraphs))
        return is_dialogue and self.cited_sites <= 1 and self.length > _COMMENTARY
