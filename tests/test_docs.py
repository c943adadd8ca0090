"""The manual must fit the code."""

import ast
import re
from collections import Counter
from functools import cache

from support import ROOT

PACKAGE = ROOT / "blogquality"
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("seeds/*.md")]


def layers():
    """Whether each package of the architecture's table may use Scrapy, in the table's order."""
    table = (ROOT / "docs/architecture.md").read_text().split("## Packages")[1].split("##")[0]
    rows = re.findall(r"^\| (`.*?) \|.*\| (yes|no) \|$", table, re.M)
    return {name: may == "yes" for names, may in rows for name in re.findall(r"`(.*?)`", names)}


@cache
def modules():
    return [
        (".".join(path.relative_to(PACKAGE).with_suffix("").parts), ast.parse(path.read_text()))
        for path in sorted(PACKAGE.rglob("*.py"))
    ]


def imports_of(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer_of(module, names):
    return max((k for k in names if f"{module}.".startswith(f"{k}.")), key=len, default=None)


def test_the_architecture_page_has_the_whole_layout():
    names, found = layers(), [name for name, _ in modules()]
    outside = {name for name in found if not layer_of(name, names)}
    assert outside == {"__init__", "__main__", "analysis.__init__"}
    assert {layer_of(name, names) for name in found} >= set(names)


def test_each_package_imports_only_those_above_it():
    uses_scrapy = layers()
    order, wrong = list(uses_scrapy), []
    for module, tree in modules():
        if own := layer_of(module, order):
            for name in imports_of(tree):
                library, _, rest = name.partition(".")
                if library in ("scrapy", "twisted") and not uses_scrapy[own]:
                    wrong.append((module, name))
                elif library == "blogquality" and rest != "__version__":
                    allowed = order[: order.index(own) + 1]
                    wrong += [] if layer_of(rest, order) in allowed else [(module, name)]
    assert wrong == []


def test_each_public_class_has_a_docstring_and_a_name_of_its_own():
    classes = [
        node
        for module, tree in modules()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    ]
    assert [node.name for node in classes if not ast.get_docstring(node)] == []
    counts = Counter(node.name for node in classes)
    assert [name for name, count in counts.items() if count > 1] == ["Command"]  # Scrapy's name


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_each_link_in_the_manual_leads_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append((page.name, file, anchor))
    assert broken == []


def test_each_source_file_that_the_manual_names_exists():
    files = [path.as_posix() for path in ROOT.glob("[bt]*/**/*.py")]
    named = {
        k for page in PAGES for k in re.findall(r"`(\w+/[\w/]+\.py)`", page.read_text("utf-8"))
    }
    assert named
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
