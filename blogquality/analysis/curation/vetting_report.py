"""The answers of `vet` as lines for a terminal or a CI log, and as Markdown for a review."""

from collections.abc import Iterator, Sequence

from blogquality.analysis.curation.rules import FAIL, PASS, UNKNOWN
from blogquality.analysis.curation.vetting import Vetting
from blogquality.utils.markdown import as_text, for_log

_HEADINGS = {PASS: "Passes", FAIL: "Fails", UNKNOWN: "Could not be judged"}
_MARKS = {PASS: "pass", FAIL: "**fail**", UNKNOWN: "*unknown*"}


def plain_lines(vettings: Sequence[Vetting]) -> Iterator[str]:
    """Each line starts with words of our own, so no site can make it a workflow command."""
    for n, vetting in enumerate(vettings):
        if n:
            yield ""
        yield f"{vetting.verdict:<8} {for_log(vetting.seed)}"
        for label, text in _facts(vetting):
            yield f"  {label + ':':<8} {for_log(text)}"
        for name, result in vetting.rules.items():
            yield f"  {result.verdict:<8} {for_log(f'{name}: {result.evidence}')}"


def markdown_lines(vettings: Sequence[Vetting]) -> Iterator[str]:
    """A section for each URL, with a table of the rules."""
    for vetting in vettings:
        yield from (f"### {_HEADINGS[vetting.verdict]}: {as_text(vetting.seed)}", "")
        if facts := _facts(vetting):
            yield from (f"- {label.capitalize()}: {as_text(text)}" for label, text in facts)
            yield ""
        yield from ("| Rule | Verdict | Evidence |", "|---|---|---|")
        for name, result in vetting.rules.items():
            yield f"| {as_text(name)} | {_MARKS[result.verdict]} | {as_text(result.evidence)} |"
        yield ""


def _facts(vetting: Vetting) -> list[tuple[str, str]]:
    posts = vetting.posts_read
    read = f"{posts} post{'s' * (posts != 1)}, in {vetting.requests} requests"
    read = "" if posts is None else read
    facts = {"title": vetting.title, "blog": vetting.url, "feed": vetting.feed_url, "read": read}
    return [(label, text) for label, text in facts.items() if text]
