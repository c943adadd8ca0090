"""Choose a dataset's posts, and write its tables and its datasheet."""

from contextlib import ExitStack
from pathlib import Path

from blogquality.errors import UserError
from blogquality.exports.dataset.blogs import DatasetBlogs
from blogquality.exports.dataset.datasheet import PostCounts, datasheet
from blogquality.exports.dataset.exclusions import LeftOut
from blogquality.exports.dataset.provenance import Provenance
from blogquality.exports.dataset.pseudonyms import Pseudonyms
from blogquality.exports.dataset.shards import ShardedTable
from blogquality.exports.dataset.tables import TABLES
from blogquality.exports.folder import ExportFolder
from blogquality.exports.posts import SelectedPosts
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.features.judgement.judge import SUSPECTED
from blogquality.posts.post import Post
from blogquality.storage.index.posts import update_posts
from blogquality.utils.messages import counted, listed
from blogquality.utils.scratch import scratch_database

DATASHEET = "README.md"
_INCOMPLETE = {"protected": "protected", "teaser": "teasers", "summary": "summaries"}


def write(selection: Selection, path: Path) -> ExportSummary:
    folder = ExportFolder(path, "dataset")  # one name for all, so that each replaces the last
    update_posts(selection.index)
    blogs, left_out = DatasetBlogs(selection.index), LeftOut(selection.included)
    posts = SelectedPosts(selection, among=lambda k: not left_out.applying(_reasons(k, blogs)))
    counts, pseudonyms = PostCounts(), Pseudonyms()
    with folder.exporting_together() as path_for, scratch_database("the records' ids") as scratch:
        provenance = Provenance(selection.index, scratch)
        with ExitStack() as files:
            tables = {name: files.enter_context(ShardedTable(name, path_for)) for name in TABLES}
            for post in posts:
                reasons = _reasons(post, blogs) + ["duplicates"] * bool(post.duplicate_of)
                if left_out.takes(reasons):
                    continue
                counts.add(post)
                comments = None if post.comments is None else len(post.comments)
                own = {"blog": blogs.add(post), "comment_count": comments}
                tables["posts"].add(post.to_row() | own | provenance.trace(post))
                for row in pseudonyms.comment_rows(post):
                    tables["comments"].add(row)
            for row in blogs.rows():
                tables["blogs"].add(row)
        if not tables["posts"].rows:
            raise UserError(
                f"the dataset would be empty, as it leaves out {left_out.summary()}; "
                f"add {left_out.remedy()} to keep some"
            )
        text = datasheet(
            counts,
            tables,
            blogs=blogs,
            left_out=left_out,
            provenance=provenance,
            is_selection=selection.blogs is not None,
            spam_percent=round(100 * SUSPECTED),
        )
        path_for(DATASHEET).write_bytes(text.encode())
    rows = {name: table.rows for name, table in tables.items()}
    return _summary(rows, left_out, list(blogs.suspected.values()), path)


def _reasons(post: Post, blogs: DatasetBlogs) -> list[str]:
    """The keys of `EXCLUSIONS` that apply to a post, whatever the other posts are."""
    reasons = ["reserved"] * bool(post.reservations) + ["spam"] * blogs.is_spam(post)
    if incomplete := _INCOMPLETE.get(post.completeness or ""):
        return [*reasons, incomplete]
    return reasons if post.text.strip() else [*reasons, "empty"]


def _summary(rows: dict[str, int], left_out: LeftOut, spam: list[str], path: Path) -> ExportSummary:
    """Only the user is told which blogs are suspected. A datasheet would publish the suspicion."""
    posts, comments, blogs = (counted(n, name.removesuffix("s")) for name, n in rows.items())
    lines = [f"Wrote {posts} and {comments} of {blogs} to {path}."]
    if left_out.total:
        lines.append(f"Left out {left_out.summary()}.")
    if left_out.counts.get("summaries"):
        lines.append("Where a feed has only summaries, blogquality harvest fetches whole posts.")
    if left_out.counts.get("spam"):
        lines.append(f"Suspected of spam: {listed(spam)}. Label one good in review to keep it.")
    lines.append(f"Read the datasheet before you publish: {path / DATASHEET}")
    data = {"rows": rows["posts"], **rows, "left_out": left_out.counts, "suspected_spam": spam}
    return ExportSummary(data, lines)
