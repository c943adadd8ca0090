"""The Markdown export links to saved files and to the other posts' files."""

from datetime import timedelta
from pathlib import Path

from blogquality.demo.server import Reply
from blogquality.exports.post_files import post_file
from blogquality.exports.posts import ExportedPost

from support import HOME, NOW, imported, rss

GIF = b"GIF89a\x01\x00\x01\x00\x00\x00\x00;"


def test_a_second_export_links_to_the_files_that_were_saved_meanwhile(cli, out):
    text = '<a href="/b/">B</a> <img src="/m.gif" alt="M"> <a href="/d.pdf">D</a>'
    entries = (
        {"title": "Moss", "link": f"{HOME}{name}/", "description": f"<![CDATA[{name} {text}]]>"}
        for name in "ab"
    )
    imported(out, {HOME + "feed": rss(*entries)})
    said = cli(*(command := ("export", out, "--format", "markdown", "--out", "md")))
    other, first = sorted(Path("md/moss.test").iterdir())
    assert "Not saved: 2 images" in said and "--assets" in said
    assert first.read_text().endswith(f"a [B]({other.name}) ![M]({HOME}m.gif) [D]({HOME}d.pdf)\n")

    files = {"m.gif": Reply(GIF, "image/gif"), "d.pdf": Reply(b"%PDF-1.4", "application/pdf")}
    imported(out, {(HOME + name, NOW + timedelta(1)): file for name, file in files.items()})
    other.write_text("mine")
    said = cli(*command)
    document, image = sorted(Path("md/moss.test/files").iterdir())
    assert "Wrote 1 post" in said and "Not saved" not in said
    assert first.read_text().endswith(f"![M](files/{image.name}) [D](files/{document.name})\n")
    assert (image.read_bytes(), other.read_text()) == (GIF, "mine")


def test_the_front_matter_has_the_owner_s_wishes():
    post = ExportedPost(HOME, licence="CC0-1.0", reservations=["noai"])
    assert b'\nlicence: "CC0-1.0"\nreservations: ["noai"]\n---\n' in post_file(post, str)
