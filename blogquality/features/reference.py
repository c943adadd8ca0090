"""Write docs/features.md from the declarations: `python -m blogquality.features.reference`."""

from blogquality.features import COLUMNS, GROUPS

_INTRODUCTION = f"""\
# Features

<!-- Generated from blogquality/features by `make docs`. -->

A crawl writes a row for each blog to `features.csv`. This page lists its {len(COLUMNS)} columns, in
order. To look at some of them:

```sh
blogquality query output/blogs "SELECT url, language, feed_mean_gap_days FROM blogs"
```

An unknown value is an empty cell, never 0. That goes for a mean of nothing, the deviation of one
value, a division by zero, and anything from a page that could not be fetched. Booleans are `1` and
`0`.

The last column of each table gives the feature's name in [the thesis](measuring.md#the-thesis). The
thesis gives names without definitions, so the meanings here are ours. [Measuring](measuring.md)
explains words, languages and main text.
"""


def render() -> str:
    """The whole page, as Markdown."""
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
