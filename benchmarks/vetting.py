"""How far `vet` agrees with a full crawl and `check`, and what it takes in requests and CPU time.

Both apply the example rules to the corpus and to its contrast set.
"""

import compileall
import json
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path

import blogquality
from blogquality.api.rules import check_table

from harness import BIN, CORPUS, SHARED, crawl_command, need_shared, read_csv, run_parts

LISTS = (CORPUS, SHARED / "corpus/contrast/blogs.tsv")
VET = (BIN / "blogquality", "vet", "--allow-local", "--json", "-s", "DOWNLOAD_DELAY=0")
# Within the corpus's network, so that the server's CPU time does not count.
TIMER = """import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_utime + usage.ru_stime)
sys.exit(os.waitstatus_to_exitcode(status))"""


def output_of(*command: object) -> str:
    sites = [word for k in ("blogs", "contrast") for word in ("--sites", SHARED / "corpus" / k)]
    words = [str(word) for word in (SHARED / "bin/miniweb", *sites, "--", *command)]
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode not in (0, 3, 4):
        sys.exit(f"failed: {command[:3]}")
    return done.stdout


def blog_urls() -> list[str]:
    return [row["url"] for path in LISTS for row in read_csv(path, "\t")]


def agreement(scratch: Path) -> None:
    """`check` gives no verdict on an alias, which therefore counts as a disagreement."""
    urls, out = blog_urls(), scratch / "blogs"
    (scratch / "seeds.txt").write_text("\n".join(urls))
    output_of(*crawl_command(scratch / "seeds.txt", out, "-s", "DOWNLOAD_DELAY=0"))
    table = check_table(out, None)
    measured = list(table.frame["seed"])  # the rejected seeds follow these in `blogs`
    checks = dict(table.blogs[len(measured) :])
    checks |= {seed: k for seed, (_, k) in zip(measured, table.blogs, strict=False)}
    answers, same = json.loads(output_of(*VET, *urls)), Counter[str]()
    for answer in answers:
        check = checks.get(answer["seed"])
        pairs = {"verdict": (check and check.verdict, answer["verdict"])}
        for name in (rule.name for rule in table.rules if check and answer["seed"] in measured):
            pairs[name] = check.rules[name].verdict, answer["rules"].get(name, {}).get("verdict")
        for name, (checked, vetted) in pairs.items():
            same[name] += checked == vetted
            if checked != vetted:
                print(f"{answer['seed']}: {name}: check says {checked}, vet {vetted}")
    print(f"verdict: {same.pop('verdict')} of {len(urls)}", Counter(k["verdict"] for k in answers))
    for name, count in same.items():
        print(f"{name}: {count} of {len(measured)}")
    for what, is_blog in (("a blog", True), ("a rejected URL", False)):
        requests = Counter(k["requests"] for k in answers if bool(k["url"]) == is_blog)
        print(f"Requests for {what}, and how often:", sorted(requests.items()))


def cpu(scratch: Path) -> None:
    """Of a command for one blog, with its start; then with a list of 30,000."""
    # As pip does. Under PYTHONDONTWRITEBYTECODE, a checkout is compiled anew at each start.
    compileall.compile_dir(Path(blogquality.__file__).parent, quiet=1)
    urls, listed = blog_urls()[::30], scratch / "list.txt"
    listed.write_text("".join(f"https://blog{n}.example/feed.xml\n" for n in range(30_000)))
    seconds = [float(output_of(sys.executable, "-c", TIMER, *VET, url)) for url in urls]
    print(f"{len(urls)} blogs: median {statistics.median(seconds):.1f} s, most {max(seconds):.1f}")
    with_list = float(output_of(sys.executable, "-c", TIMER, *VET, urls[0], "--listed", listed))
    print(f"--listed adds {with_list - seconds[0]:.1f} s")


if __name__ == "__main__":
    need_shared()
    run_parts(agreement, cpu)
