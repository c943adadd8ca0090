"""Write docs/features.md from the declarations: `python -m blogquality.features.reference`."""

from blogquality.features import COLUMNS, GROUPS

_INTRODUCTION = f"""\
# Features

<!-- Generated from blogquality/features by `make docs`. -->

The {len(COLUMNS)} columns of `features.csv`, in order. An unknown value is an empty cell, never 0:
a mean of nothing, a deviation of one value, a ratio to zero, anything from a page that could not
be had. Booleans are `1` and `0`. The last column gives a feature's name in the thesis; the thesis
gives names without definitions, so the meanings here are ours. [Measuring](measuring.md) explains
words, languages and main text.
"""


def render() -> str:
    lines = [_INTRODUCTION]
    for group in GROUPS:
        lines += [f"## {group.title}", "", group.about, ""]
        lines += ["| column | type | unit | meaning | thesis |", "|---|---|---|---|---|"]
        lines += [
            f"| `{c.name}` | {c.type.__name__} | {c.unit} | {c.meaning} | {c.alias or ''} |"
            for c in group.columns
        ]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(render(), end="")
