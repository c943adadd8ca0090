"""Small blogs with a voice: a person's, a chatbot's and a casino's."""

from datetime import timedelta
from random import Random

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.writing import GeneratedPost

from support import NOW

THINGS = "bread dough oven flour butter soup garlic cheese cake sauce rice salad".split()
PERSON = (
    "Last week I tried the {} again, and I burned it (my wife laughed, of course).",
    "I found a note from 1998 on {}, which my dad wrote in Leeds.",
    "Anyway, the {} took 45 minutes and not the 20 that Hamelman promises.",
    "Maybe it was the {}. I don't know, and I guess I never will.",
    'Ann has <a href="http://127.0.0.1:1/ann">a better way</a> with {}, though I kept mine.',
    "Yesterday I bought {} at the market for 3 pounds.",
)
LEARNER = (
    "Yesterday I make the {} with my mother, is very good.",
    "I think the {} is more better when is cold, but my friend not agree.",
    "In my country we eat many {} in the winter, I miss it.",
    'I read this in <a href="http://127.0.0.1:1/ann">one blog</a> and I tried with {}.',
)
ON_CHATBOTS = (
    *PERSON,
    'It answered "As an AI language model, I cannot taste {}", and I gave up.',
    'It kept telling me to "delve" into my {}.',
)
CHATBOT = (
    "In today's fast-paced world, {} plays a crucial role in enhancing your daily life.",
    "This comprehensive guide will delve into the vibrant realm of {}, ensuring seamless results.",
    "Whether you're a beginner or an expert, it's essential to unlock the potential of {}.",
    "Moreover, premium {} offers a wide range of benefits at an affordable price.",
    "By following these actionable tips, you can make informed decisions about the best {}.",
)
CASINO = (
    "The online casino gives free spins and a bonus to each new player who likes {}.",
    "No deposit is needed at this casino, and its slot games pay out {} fast.",
)
OWN_TITLES = ("{}", "What went wrong with the {} this time", "More {}", "A note on my aunt's {}")
FARM_TITLES = ("The Ultimate Guide to the Best {} in 2026", "Top 10 Tips for the Best {} in 2026")


def posts_by(sentences, count=10, gap_days=9, titles=None, first=1, seed=0):
    """Newest first. A person's posts differ in length, and a farm's do not."""
    random, is_farm, posts = Random(seed), sentences in (CHATBOT, CASINO), []
    titles = titles or (FARM_TITLES if is_farm else OWN_TITLES)
    for n in range(count):
        paragraphs = tuple(
            " ".join(random.choice(sentences).format(random.choice(THINGS)) for _ in range(5))
            for _ in range(5 if is_farm else (9, 3, 14, 5)[n % 4])
        )
        title = titles[n % len(titles)].format(THINGS[n % len(THINGS)]).capitalize()
        date = NOW - timedelta(n * gap_days)
        posts.append(GeneratedPost(first + count - n, title, date, "food", paragraphs, ()))
    return posts


def publish(site, posts, title="Notes", extra=""):
    site.pages = Publication(site.url, title, "en", ENGINES["hugo"], posts, (), extra).pages()
    return site
