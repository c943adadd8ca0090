import json
import shutil
import subprocess
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from support import (
    BIN,
    ENVIRONMENT,
    ROOT,
    Crawl,
    crawl,
    free_port,
    gated,
    is_listening,
    run,
    targets,
    wait_for,
)

CONFIGURATION = "[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {}\npoll_interval = 0.2\n"


@pytest.fixture
def scrapyd(scrapyd_server, tmp_path):
    """A server in an unrelated folder, with a copy of the checkout deployed to it."""
    port, home, checkout = free_port(), tmp_path / "server", tmp_path / "checkout"
    home.mkdir()
    (home / "scrapyd.conf").write_text(CONFIGURATION.format(port))
    shutil.copytree(
        ROOT / "blogquality", checkout / "blogquality", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, checkout)
    (checkout / "scrapy.cfg").write_text(
        (ROOT / "scrapy.cfg").read_text().replace("6800", str(port))
    )
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(
        [scrapyd_server], cwd=home, env=ENVIRONMENT, stdout=quiet, stderr=quiet
    )

    def call(action, **fields):
        query, url = (
            urlencode({"project": "blogquality", **fields}),
            f"http://127.0.0.1:{port}/{action}.json",
        )
        request = (f"{url}?{query}",) if action == "status" else (url, query.encode())
        with build_opener(ProxyHandler({})).open(*request) as answer:
            return json.load(answer)

    try:
        wait_for(lambda: is_listening(port))
        assert '"spiders": 3' in run([BIN / "scrapyd-deploy"], cwd=checkout).stdout
        yield call
    finally:
        process.terminate()
        process.wait()


def test_a_job_gives_the_same_rows_and_resumes_after_a_cancel(web, scrapyd, tmp_path):
    sites, go = [web.blog(language=code, topics=4) for code in ("en", "de", "en")], []
    direct = crawl(tmp_path / "direct", sites, max_tags=3)
    sites[2].pages["/"] = gated(sites[2].pages["/"], lambda: go)
    result = Crawl(tmp_path / "out", 0, "", "")

    def schedule(seeds, out, setting="DOWNLOAD_DELAY=0", **more):
        return scrapyd(
            "schedule", spider="blogs", seeds=seeds, out=out, max_tags=3, setting=setting, **more
        )["jobid"]

    def wait(job):
        wait_for(lambda: scrapyd("status", job=job)["currstate"] == "finished")

    job = schedule(tmp_path / "direct.txt", result.out)
    wait_for(
        lambda: (
            (result.out / "features.csv").exists()
            and (result.out / "features.csv").read_text().count("\n") == 3
        )
    )
    scrapyd("cancel", job=job)
    wait(job)
    go.append(True)
    wait(schedule(",".join(site.url for site in sites), result.out))
    assert result.timeless() == direct.timeless()
    assert {row["topic_page_count"] for row in result.rows.values()} == {"3"}
    assert targets(sites[0]).count("/") == 2

    pipeline = "ITEM_PIPELINES=" + json.dumps({"fakes.Whereabouts": 500})
    wait(schedule(sites[0].url, tmp_path / "egg", pipeline, replay=result.out, workers=2))
    source = Crawl(tmp_path / "egg", 0, "", "").rows[sites[0].url]["mine_source"]
    assert source.endswith(".egg/blogquality/__init__.pyc")

    harvest = scrapyd("schedule", spider="posts", seeds=result.out, setting="DOWNLOAD_DELAY=0")
    wait(harvest["jobid"])
    assert [report["saved"] for report in result.reports.values()] == ["8"] * 3
