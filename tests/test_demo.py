"""The demo, and the notebooks that run on its data."""

import shlex
import shutil
import sys
from urllib.parse import quote

import nbformat
from nbclient import NotebookClient

from support import ROOT, read_csv, run, serving


def test_the_demo_and_the_notebooks(tmp_path):
    folder = tmp_path / "output/demo"
    words = [sys.executable, "-m", "blogquality.demo", folder, "--model", "naive_bayes"]
    result = run(words, folder / "collection")
    assert {row["language"] for row in result.rows.values()} == {"en", "de", "ru", "fa", "zh"}
    assert list(result.reasons.values()) == ["duplicate", "not_a_blog", "robots", "unreachable"]
    assert "60  blogs" in result.stdout
    scores = [float(row["score"]) for row in read_csv(folder / "scores.csv")]
    assert sum(scores[::2]) > 2 * sum(scores[1::2])
    assert all(f"  {alert} " in result.stdout for alert in ("died", "parked", "ads"))

    _, verb, collection = shlex.split(result.stdout.splitlines()[-1])
    assert verb == "serve"
    with serving(collection) as app:
        tended = list(result.rows.values())[::2]
        blog = quote(max(tended, key=lambda k: int(k["reputation_in_site_count"]))["url"], safe="")
        views = ("", "blogs", "rejected", "review", "model", "search?q=compost")
        for view in (*views, *(f"{name}?url={blog}" for name in ("blog", "capture", "diff"))):
            assert 'class="empty"' not in app.get(view).text, view

    paths = sorted(shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks").glob("*.ipynb"))
    assert len(paths) == 2
    for path in paths:
        notebook = nbformat.read(path, 4)
        NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
        assert any("image/png" in output.get("data", ()) for output in outputs)
