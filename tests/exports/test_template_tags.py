"""A post's template tags stay text: in a Markdown viewer, in Hugo and in Jekyll."""

import re
import subprocess
from html import escape, unescape

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from blogquality.exports.template_tags import without_live_tags
from blogquality.extract.article.conversion import convert

from support import HOME, html, imported

PLACES = (
    "<p>a {0} z</p>",
    "<h2>a {0}</h2>",
    '<p><a href="/{0}">{0}</a> <img src="/a.png" alt="{0}"></p>',
    "<table><tr><th>{0}<th>b<tr><td><code>{0}</code><td>c</table>",
    "<p>{0} and <code>{0}</code></p>",
    "<pre>a\n\n  {0}\nz</pre>",
    "<ul><li>a<li><pre>{0}\n  z</pre><li>{0}</ul>",
    "<blockquote><p>a<pre>{0}\n\nz</pre></blockquote>",
)
TAGS = (
    *("{{ site.title }}", "{% include secret.html %}", "{{< secret >}}", "{{% param secret %}}"),
    *("{% raw %}{{ site.title }}{% endraw %}", "{%- endraw -%}", "{{</* secret */>}}"),
    *("{{%/* secret */%}}", "{{ open", "{% open", "{{< open", "{{{ a }}}", "{{ a | b }}", "{: .a}"),
)
QUOTED = re.compile(r"<!-- \{% raw %\}.*?\{% endraw %\} -->", re.S)


def markdown_of(body):
    return convert(LexborHTMLParser(body).body, HOME, lambda *_: False).markdown


def seen(page):
    body = LexborHTMLParser(page).body
    # Hugo 0.111 leaves every escape in an alt text as it is.
    images = [unescape(image.attributes["alt"]).replace("\\", "") for image in body.css("img")]
    return "".join(" ".join([body.text(), *images]).split())


def viewed(markdown):
    parser = MarkdownIt().enable("table")
    # Its alt texts would lack the characters that are escaped.
    return seen(parser.render(markdown.replace("![", "[")))


PIECES = [*TAGS, *"{}%<>`\\|*# a", "{{", "{%", "```", "endraw", "-->"]


@given(st.lists(st.tuples(st.sampled_from(PLACES), st.lists(st.sampled_from(PIECES))), max_size=4))
def test_a_viewer_shows_the_same_and_no_tag_is_left_open(parts):
    markdown = markdown_of("".join(place.format(escape("".join(k))) for place, k in parts))
    safe = without_live_tags(markdown)
    assert viewed(safe) == viewed(markdown)
    assert not re.search(r"\{[{%]", QUOTED.sub("", safe))


def test_code_is_written_as_it_is():
    assert without_live_tags("Use {{ a }} in {b}.\n\n```go\n{{< a >}}\n```\n\n`{a}`") == (
        "Use &#123;&#123; a }} in {b}.\n\n<!-- {% raw %} {{</* -->\n```go\n{{< a >}}\n```\n\n"
        "<!-- */>}} {% endraw %} -->\n\n`{a}`"
    )


SITES = {
    "hugo": (
        "content",
        {
            "config.toml": 'baseURL = "/"\n[markup.goldmark.extensions]\ntypographer = false\n',
            "layouts/_default/single.html": "<p>{{ .Title }}</p>{{ .Content }}",
            "layouts/shortcodes/secret.html": "RAN",
        },
        ["--destination", "built"],
    ),
    "jekyll": (
        "_posts",
        {
            "_config.yml": "title: RAN\ndefaults: [{scope: {path: ''}, values: {layout: post}}]\n",
            "_layouts/post.html": "<p>{{ page.title | escape }}</p>{{ content }}",
            "index.html": "---\nlayout: null\n---\n{{ site.posts | map: 'excerpt' }}",
            "_includes/secret.html": "RAN",
        },
        ["build", "--destination", "built"],
    ),
}


def test_hugo_shows_every_tag(hugo, cli, out, tmp_path):
    assert_shows_every_tag(hugo, *SITES["hugo"], cli, out, tmp_path)


def test_jekyll_shows_every_tag(jekyll, cli, out, tmp_path):
    assert_shows_every_tag(jekyll, *SITES["jekyll"], cli, out, tmp_path)


def assert_shows_every_tag(program, posts, files, options, cli, out, tmp_path):
    head = '<meta property="article:published_time" content="2024-03-01T00:00:00Z">'
    pages = {}
    for n, tag in enumerate(map(escape, TAGS)):
        body = "".join(place.format(tag) for place in (PLACES[n % 8], *PLACES))
        article = f"<article><h1>No{n}x {tag}</h1><div class=post-content>{body}</div></article>"
        pages[f"{HOME}{n}/"] = html(article, head)
    site = tmp_path / "site"
    cli("export", imported(out, pages), "--format", "markdown", "--out", site / posts)
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    done = subprocess.run(
        [program, *options], cwd=site, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    built = [page.read_text("utf-8") for page in (site / "built").rglob("*.html")]
    for n, tag in enumerate(TAGS):
        (page,) = (page for page in built if page.startswith(f"<p>No{n}x"))
        text = seen(page)
        assert all(f"<{name}" in page for name in ("h2", "th", "li", "blockquote", "pre")) or (
            "endraw" in tag or "*/>" in tag
        ), page
        wanted = "".join(k.replace('"/{0}"', "") for k in (PLACES[n % 8], *PLACES)).count("{0}") + 1
        assert text.count(tag.replace(" ", "")) == wanted, text
        assert not re.search("RAN|<!--|-->", text)
