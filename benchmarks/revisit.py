"""What a second visit to the unchanged corpus costs."""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from blogquality import open_collection

from harness import BIN, crawl_corpus, in_miniweb, need_shared


def main(out: Path) -> None:
    def size() -> int:
        return sum(path.stat().st_size for path in out.glob("warc/*"))

    before = crawl_corpus(out) and size()
    watch = (BIN / "blogquality", "watch", out, "--once", "--all", "-s", "DOWNLOAD_DELAY=0")
    subprocess.run(in_miniweb(*watch), check=True)
    with open_collection(out) as collection:
        visits = collection.query("FROM visits WHERE importance NOTNULL")
    print("Blogs by their requests:", dict(Counter(visits["requests"])))
    print(f"The WARC grows by {size() / before - 1:.1%}")


if __name__ == "__main__":
    need_shared()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
