"""The strategies of discovery on 2,000 generated sites, crawled for real."""

import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from generated import address, serving_planted
from harness import BIN, crawl_command, read_csv
from planted import PlantedGraph

SITES, SEEDS, BUDGET = 2_000, 10, 200
WORLD = PlantedGraph(SITES)
NUMBERS = {address(n): n for n in range(SITES)}


def role(url: str) -> str:
    return WORLD.sites[NUMBERS[url.split("/")[2].partition(":")[0]]].role


def discover(seeds: Path, out: Path, blogs: int, *extra: str) -> list[str]:
    options = ("--discover", str(blogs), "--label", "good", "-s", "DOWNLOAD_DELAY=0", *extra)
    subprocess.run(crawl_command(seeds, out, *options), check=True, stdout=subprocess.DEVNULL)
    found = [row["url"] for row in read_csv(out / "features.csv") if row["discovery_depth"] != "0"]
    rejected = Counter(role(row["seed"]) for row in read_csv(out / "rejected.csv"))
    print(f"{out.name}: found {dict(Counter(map(role, found)))}, rejected {dict(rejected)}")
    return found


def main(folder: Path) -> None:
    with serving_planted(WORLD) as web:
        seeds = web.seeds(folder / "seeds.txt", SEEDS)
        best, breadth = (
            sum(role(url) == "good" for url in discover(seeds, folder / s, BUDGET, "--strategy", s))
            for s in ("best", "breadth")
        )
        print(f"Good blogs, best first to breadth first: {best / breadth:.2f}")
        one, again, other = (
            discover(seeds, folder / name, BUDGET, "--strategy", "random", *extra)
            for name, extra in (
                ("random", ()),
                ("random, two workers", ("--workers", "2")),
                ("random, another seed", ("--seed", "2")),
            )
        )
        print(f"Same seed, same sample: {one == again}; another shares {len({*one} & {*other})}")
        discover(seeds, folder / "all", SITES, "--workers", "2")
    ranked = subprocess.check_output(
        [BIN / "blogquality", "rank", folder / "all", "--out", folder / "ranks.csv", "--json"]
    )
    summary, rows = json.loads(ranked), read_csv(folder / "ranks.csv")
    for column in ("pagerank", "authority", "trustrank"):
        top = sorted(rows, key=lambda row: -float(row[column]))[:100]
        mass = sum(float(row[column]) for row in rows if role(row["node"]) == "farm")
        share = mass / sum(float(row[column]) for row in rows)
        roles = dict(Counter(role(row["node"]) for row in top))
        print(f"{column}: the farm has {share:.1%}; top 100 {roles}")
    print("Flagged as farms:", [dict(Counter(map(role, farm))) for farm in summary["link_farms"]])
    print("Mirrors:", [(role(m), role(original)) for m, original in summary["mirrors"].items()])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
