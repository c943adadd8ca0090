import gzip
import shutil
import zipfile
from pathlib import Path

import networkx
import pytest

from blogquality.analysis.graph.sites import Nodes
from blogquality.analysis.learning.cleansing import cleanse
from blogquality.blog.links import references
from blogquality.errors import UserError
from blogquality.storage.index.link_database import LinkDatabase, StoredLink
from blogquality.storage.index.store import Index
from blogquality.tables.rank_files import look_up
from blogquality.tables.reading import read_table, read_tables

from support import Web, crawl, html, page, plant, read_csv, rss, write_blogs

LINKS = {
    "a": '<ul class="blogroll"><li><a href="{b}">B</a><li><a rel="friend" href="{c}/">C</a></ul>',
    "b": '<p><a href="{c}/x">one</a> <a href="{c}/y">two</a> <a rel="nofollow" href="{d}">no</a>',
    "c": '<footer><a href="{b}">B</a></footer><div id="comments"><a href="{d}">spam</a></div>',
    "d": '<p><a href="{c}/x">the same</a> <a rel="sponsored" href="{a}">ad</a> <a href="/">me</a>',
}


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    """Four blogs, crawled together and as two lists."""
    folder = tmp_path_factory.mktemp("lists")
    with Web() as web:
        sites = {name: web.host() for name in LINKS}
        homes = {name: site.url for name, site in sites.items()}
        for name, site in sites.items():
            site.pages |= {"/": html(LINKS[name].format(**homes)), "/feed/": rss()}
        for names in ("abcd", "ab", "cd"):
            crawl(folder / names, [sites[name] for name in names], label=names)
    return folder, {name: home + "/" for name, home in homes.items()}


def test_kinds_of_links():
    found = references(
        page(
            '<nav><a href="/n">n</a></nav>'
            '<div class="entry-content"><p>A <a href="//p.test">p</a></div>'
            '<h3>Blogroll</h3><p><a href="//b.test">b</a></p><p>Powered by <a href="//t.test">t</a>'
            '<ol class="comments"><li><a rel="friend" href="//c.test">c</a></ol>'
        )
    )
    assert {k.anchor: (k.kind, k.votes) for k in found} == {
        "n": ("template", True),
        "p": ("post", True),
        "b": ("blogroll", True),
        "t": ("template", True),
        "c": ("comment", False),
    }


def test_which_node_an_address_belongs_to():
    nodes = Nodes()
    ada, bo, own = map(
        nodes.add_blog, ("http://h.test/ada/", "http://h.test/bo", "http://o.test/blog/")
    )
    addresses = "https://www.h.test/ada http://h.test/bo/1 http://o.test/2020/x http://h.test/adam"
    assert [nodes.find(url) for url in addresses.split()] == [ada, bo, own, None]


def test_columns_and_rank_count_the_same_votes(lists, cli):
    folder, homes = lists
    rows = read_csv(folder / "abcd/features.csv")
    counts = [
        [int(r[f"reputation_{k}_count"]) for r in rows] for k in ("in_site", "blogroll", "mutual")
    ]
    assert counts == [[0, 2, 3, 0], [0, 1, 1, 0], [0, 1, 1, 0]]
    cli("rank", folder / "abcd", "--out", "r.csv", "--graphml", "g.xml", "--trust", "abcd")
    ranks = {row["node"]: row for row in read_csv(Path("r.csv"))}
    least = float(ranks[homes["a"]]["pagerank"])
    for row in rows:
        assert ranks[row["url"]]["in_degree"] == row["reputation_in_site_count"]
        assert float(ranks[row["url"]]["pagerank"]) / least == pytest.approx(
            float(row["reputation_pagerank"])
        )
    drawn = networkx.read_graphml("g.xml")
    assert set(drawn.edges) == {(homes[a], homes[b]) for a, b in ("ab", "ac", "bc", "cb", "dc")}
    assert drawn.nodes[homes["c"]]["in_degree"] == 3
    assert "there are abcd" in cli("rank", folder / "abcd", "--trust", "god", status=2)


def test_related_and_the_link_database(lists, cli):
    folder, homes = lists
    found = {
        r["url"]: r
        for r in cli("related", folder / "abcd", homes["b"] + "post", "--by", "links", "--json")
    }
    assert found[homes["c"]]["cited_with_by"] == [homes["a"]]
    assert found[homes["d"]]["both_link_to"] == [homes["c"]]
    assert "knows nothing" in cli("related", folder / "abcd", "nowhere.test", status=2)
    for damaged in ("index/links/*/out", "index/documents/*.parquet", "index/*/state.json"):
        for path in (folder / "abcd").glob(damaged):
            path.write_bytes(b"")
        with Index(folder / "abcd") as index:
            links = LinkDatabase(index)
            assert list(links.links_to(links.urls.number_of(homes["d"]), foreign=True)) == [
                StoredLink(homes["b"], homes["d"], "no", "post", ("nofollow",), False),
                StoredLink(homes["c"], homes["d"], "spam", "comment", (), False),
            ]


def test_lists_crawled_apart_are_put_on_one_scale_or_lose_the_columns(lists):
    folder, _ = lists
    whole = read_table(folder / "abcd").filter(like="reputation_")
    assert read_table(folder / "cd")["reputation_in_site_count"].tolist() == [1, 0]
    assert read_tables([folder / "ab", folder / "cd"]).filter(like="reputation_").equals(whole)
    files = read_tables([folder / "ab/features.csv", folder / "cd/features.csv"])
    assert files.filter(like="reputation_").empty
    assert "own scale" in files.attrs["warnings"][0]


def test_trustrank_stays_out_of_training_and_a_crawl_warns_of_graph_columns(web, cli, tmp_path):
    def by_label(row):
        return row["feed_entry_count"] / 100

    table = write_blogs(tmp_path / "t.csv", TrustRank=by_label, reputation_hub=by_label)
    assert cleanse(read_table(table)).dropped["another label or score"] == ["TrustRank"]
    cli("train", table, "--out", "m", "--model", "naive_bayes")
    assert "uses reputation_hub" in crawl(tmp_path / "o", [web.blog()], MODEL=tmp_path / "m").stderr


def test_the_farm_gets_no_trust_and_the_mirror_is_found(web, cli, tmp_path):
    world, sites = plant(web, 40)
    (tmp_path / "seeds.csv").write_text(
        "".join(f"{s.url},{world.sites[n].role}\n" for n, s in enumerate(sites))
    )
    crawl(tmp_path / "out", tmp_path / "seeds.csv")
    summary = cli("rank", "out", "--out", "r.csv", "--json")
    farm, (mirror,) = ([sites[n].url + "/" for n in world.of_role(r)] for r in ("farm", "mirror"))
    assert summary["mirrors"] == {mirror: sites[0].url + "/"}
    assert [sorted(found) for found in summary["link_farms"]] == [sorted(farm)]
    rows = [row for row in read_csv(Path("r.csv")) if row["node"] in farm]
    pagerank, trust = (sum(float(row[k]) for row in rows) for k in ("pagerank", "trustrank"))
    assert trust < pagerank / 3


@pytest.mark.parametrize(
    ("name", "text", "ranks"),
    [
        ("top.zip", "1,blogspot.com\r\n2,moss.org\r\n3,uni.edu\r\n9,fern.net\r\n", [[2], [9]]),
        ("titled.csv", "Top sites, May\n\n2.0;moss.org\n90.0;fern.net\n", [[2], [90]]),
        ("titled.csv", "2026,May\nGlobalRank,Domain,RefSubNets\n4,moss.org,80.0\n", [[4, 80]]),
        ("spaced.csv", 'GlobalRank , Domain, RefSubNets\n4 , "moss.org", 80\n', [[4, 80]]),
        ("trailing.csv", "2,moss.org,\n9,fern.net,\n", [[2], [9]]),
        (
            "majestic.csv",
            "\ufeffGlobalRank,TldRank,Domain,TLD,RefSubNets\n4,1,moss.org,org,80\n5,1,other.net,net,x\n",
            [[4, 80]],
        ),
        (
            "cc.txt.gz",
            "#harmonicc_pos\t#harmonicc_val\t#pr_pos\t#pr_val\t#host_rev\n7\t3.1E7\t8\t0.01\torg.moss.www\n",
            [[7, 8]],
        ),
    ],
)
def test_rank_files(tmp_path, name, text, ranks):
    path = tmp_path / name
    path.write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
    if name.endswith("zip"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("top-1m.csv", text)
    blogs = "http://moss.org/ http://a.blogspot.com/ http://uni.edu/~ada/ http://blog.fern.net/"
    assert [list(found.values()) for found in look_up(path, blogs.split())[1].values()] == ranks


@pytest.mark.parametrize(
    "text",
    [
        '1,example.org\n"1,500",moss.org\n',
        "1.000,moss.org\n2,example.org\n",
        "GlobalRank,Domain,RefSubNets\n5,moss.org,x\n",
    ],
)
def test_a_blogs_rank_that_cannot_be_read_is_not_passed_over(tmp_path, text):
    (tmp_path / "top.csv").write_text(text)
    with pytest.raises(UserError, match=r"the rank of moss\.org is no plain number"):
        look_up(tmp_path / "top.csv", ["http://moss.org/"])


@pytest.mark.parametrize(
    "text", ["id,name\n1,ada\n2,bob\n", "a,b\n1,2\n", "May\nvisits2026;site\n7;moss.org\n"]
)
def test_another_table_is_not_taken_for_a_rank_file(tmp_path, text):
    (tmp_path / "other.csv").write_text(text)
    with pytest.raises(UserError, match="no rank file"):
        look_up(tmp_path / "other.csv", ["http://moss.org/"])


def test_a_damaged_first_row_is_named(tmp_path):
    (tmp_path / "top.csv").write_text("NaN,example.org\n2,moss.org\n")
    with pytest.raises(UserError, match=r"'NaN,example\.org' is damaged"):
        look_up(tmp_path / "top.csv", ["http://moss.org/"])


def test_outside_ranks_join_the_table_and_survive_a_merge(lists, cli):
    folder, homes = lists
    for names, blog in (("ab", "b"), ("cd", "c")):
        shutil.copytree(folder / names, names)
        Path("top.csv").write_text(
            f"1,example.org\n{ord(blog)},{homes[blog][7:].partition(':')[0]}\n"
        )
        assert "tranco lists 1 blog." in cli("rank", names, "--outside", "top.csv")
    cli("merge", "ab", "cd", "--out", "all")
    assert [r["outside_tranco_rank"] for r in read_csv(Path("all/features.csv"))] == [
        "",
        "98",
        "99",
        "",
    ]
    assert "no rank file" in cli("rank", "ab", "--outside", "ab/collection.json", status=2)


@pytest.mark.parametrize(("text", "remedy"), [("", "no edges"), ("1 2\n3\n", "line 2")])
def test_a_bad_edge_list(cli, text, remedy):
    Path("edges").write_text(text)
    assert remedy in cli("rank", "edges", status=2)
