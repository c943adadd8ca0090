"""Hugo, a static site generator."""

from blogquality.extract.html.marks import Marks
from blogquality.platforms.base import Platform
from blogquality.platforms.patterns import Patterns

HUGO = Platform(
    name="hugo",
    traces=("//gohugo.io",),
    feed="index.xml",
    marks=Marks(password_form=".hugo-encryptor-container"),
    patterns=Patterns(
        generator_of_all_pages="Hugo",
        sample_post=(
            "This article offers a sample of basic Markdown|Emoji can be enabled in a Hugo project"
            "|Mathematical notation in a Hugo project|Hugo ships with several Built-in Shortcodes"
            "|Hugo uses the excellent|Goto (?:<[^<>]*>)?hugo releases|Lorem est tota propiore"
        ),
        sample_phrase="my new hugo site",
    ),
)
