"""Each top result holds the word that was asked for, or a form of it in the page's own language.

The check reads the pages' HTML and calls Snowball itself. It shares no code with the search.
"""

import csv
import re
import tarfile
from collections import defaultdict
from functools import cache
from random import Random
from urllib.parse import unquote, urljoin, urlsplit

import lxml.html
import Stemmer

from blogquality import open_collection
from blogquality.demo.server import Reply

from support import article, imported

WORD = re.compile(r"(?<![a-z])[cf](?:\+\+|#)|[a-zß-öø-ÿā-ž]+|[а-яё]+")
SENTENCES = {
    "en": "We wrote this note about {} while it was raining, and then we all went home.",
    "de": "Wir haben gestern im Garten über {} gesprochen, weil das Wetter so schön war.",
    "it": "Ieri sera abbiamo parlato di {} con gli amici, perché fuori pioveva molto.",
    "es": "Ayer por la tarde hablamos de {} con los amigos, porque estaba lloviendo mucho.",
}


@cache
def stem(word, language):
    """Cyrillic goes by Russian rules. Latin words go by English ones if the page has no others."""
    if word[0] >= "а":
        return Stemmer.Stemmer("ru").stemWord(word.replace("ё", "е"))
    own = (
        language if language in "ca cs da de es fi fr hu id it nl no pl pt ro sv".split() else "en"
    )
    return Stemmer.Stemmer(own).stemWord(word)


def place(url):
    parts = urlsplit(url)
    return parts.netloc + unquote(parts.path).removesuffix("index.html").rstrip("/")


def is_page(body):
    """Some files that end in .html are feeds. Long pages would only slow the test down."""
    return b"<html" in body[:1_000] and 1_000 < len(body) < 60_000


def words_in(element):
    """A tag may or may not end a word, so both readings count."""
    texts = element.xpath(".//text()[not(ancestor::script or ancestor::style)]")
    return set(WORD.findall(f"{' '.join(texts)} {''.join(texts)}".lower().replace("\xad", "")))


def check(folder, pages):
    """Search for 200 of the pages' words. Return how many results there were, and the wrong."""
    held, vocabularies = defaultdict(set), []
    for url, reply in pages.items():
        body = re.sub(rb"</(html|body)>", b"", reply.body)  # or lxml drops what follows
        root = lxml.html.fromstring(body, parser=lxml.html.HTMLParser(encoding="utf-8"))
        held[place(url)] |= (own := words_in(root))
        vocabularies += [sorted(own)] if own else []
        for link in root.xpath("//a[@href]"):  # a page is also found by the links to it
            held[place(urljoin(url, link.get("href")))] |= words_in(link)
    random, asked = Random(1), set()
    while len(asked) < 200:
        asked.add(random.choice(random.choice(vocabularies)))
    with open_collection(folder) as collection:
        results = [(k, r) for k in sorted(asked) for r in collection.search(k)]
    return len(results), [
        (word, result["url"])
        for word, result in results
        if stem(word, result["language"] or "en")
        not in {stem(own, result["language"] or "en") for own in held[place(result["url"])]}
    ]


def test_on_generated_pages(tmp_path):
    """Every language has the same roots, with endings that only some of the stemmers cut."""
    roots = "butt past dat cart port mont form band lamp rest vest mark".split()
    endings = ["", *"e er en a o i s es ing ed ung ern ato ando".split()]
    forms = [root + ending for root in roots for ending in endings] + ["C", "C++", "C#", "F#"]
    Random(1).shuffle(forms)
    pages = {
        f"http://{language}.test/{n}": article("", sentence.format(" ".join(forms[n::92])) * 2)
        for shift, (language, sentence) in enumerate(SENTENCES.items())
        for n in range(shift, 92, 4)
    }
    count, wrong = check(imported(tmp_path / "c", pages), pages)
    assert (count > 400, wrong) == (True, [])


def test_on_real_blogs(shared, tmp_path):
    """Some pages of each German, Spanish, Italian, Polish and Russian blog, and of 20 others."""
    with (shared / "corpus/blogs.tsv").open(encoding="utf-8") as file:
        blogs = list(csv.DictReader(file, delimiter="\t"))
    foreign = [blog for blog in blogs if blog["language"] in ("de", "es", "it", "pl", "ru")]
    random, pages = Random(1), {}
    for blog in foreign + random.sample([blog for blog in blogs if blog not in foreign], 20):
        host = urlsplit(blog["url"]).netloc
        with tarfile.open(shared / f"corpus/blogs/{host}.tar.xz") as files:
            bodies = {
                k.name: files.extractfile(k).read() for k in files if k.name.endswith(".html")
            }
        names = sorted(name for name, body in bodies.items() if is_page(body))
        for name in random.sample(names, min(6, len(names))):
            pages[f"http://{name}"] = Reply(bodies[name], "text/html; charset=utf-8")
    count, wrong = check(imported(tmp_path / "c", pages), pages)
    assert (count > 800, wrong) == (True, [])
