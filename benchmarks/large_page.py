"""CPU time to parse and measure a page like the thesis's worst, and one ten times its size."""

import time
from datetime import UTC, datetime

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.writing import own_writing
from blogquality.blog.blog import Blog
from blogquality.demo.writing import Habits, write_posts
from blogquality.extract.html.page import Page
from blogquality.features import COLUMNS
from blogquality.utils.process import prepare_process

NOW = datetime.now(UTC)


def comment_thread(comments: int) -> bytes:
    posts = write_posts("thread", "en", NOW, Habits(posts=comments, paragraphs=1, gap_days=0))
    items = (
        f'<li class="comment even depth-1" id="li-comment-{p.number}">'
        f'<div id="div-comment-{p.number}" class="comment-body"><div class="comment-author vcard">'
        f'<img alt="" src="http://avatars.test/avatar/{p.number:064x}?s=40&amp;r=G" '
        f'class="avatar avatar-40 photo" height="40" width="40"><cite class="fn"><b>'
        f'<a href="http://reader{p.number}.test/" rel="external nofollow" class="url">{p.title}</a>'
        f'</b></cite></div><p style="color: #333">{p.paragraphs[0][:150]}</p></div></li>\n'
        for p in posts
    )
    return f'<title>5000 comments</title><ol class="commentlist">{"".join(items)}</ol>'.encode()


def measure(body: bytes) -> tuple[float, dict]:
    began = time.process_time()
    blog = Blog(Page("http://thread.test/", body), NOW)
    row = {column.name: column.value(blog) for column in COLUMNS}
    for texts in own_writing(blog, 50).values():
        Fingerprint.of(texts)
    return time.process_time() - began, row


def main() -> None:
    prepare_process()
    measure(comment_thread(10))  # loads the language model
    seconds = []
    for comments in (2_600, 26_000):
        body = comment_thread(comments)
        best, row = min((measure(body) for _ in range(3)), key=lambda result: result[0])
        seconds.append(best)
        print(
            f"{len(body) / 1e6:5.1f} MB {row['html_element_count']:8,} elements "
            f"{row['link_count']:7,} links: {best:.2f} s"
        )
    print(f"Ten times the page costs {seconds[1] / seconds[0]:.1f} times as much.")


if __name__ == "__main__":
    main()
