"""The shipped judgement, on blogs whose nature is known."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from writers import CASINO, CHATBOT, LEARNER, ON_CHATBOTS, PERSON, posts_by, publish

from blogquality.features import COLUMNS
from blogquality.features.judgement import weights
from blogquality.features.judgement.inputs import INPUTS
from blogquality.features.judgement.judge import COLUMNS_READ, judge
from blogquality.features.writing.columns import style_logit
from blogquality.features.writing.phrases import phrases_in, plain
from blogquality.features.writing.reading import WritingSample
from blogquality.features.writing.signs import rewritten_titles

from support import ROOT, assert_measures, blog, crawl, html, rss


def judged(fake, out, posts, **parts):
    site = publish(fake.host(), posts, **parts)
    return fake.crawl(out, [site]).rows[site.url]


@pytest.mark.parametrize(
    ("sentences", "count", "gap_days"),
    [(PERSON, 10, 9), (PERSON, 60, 0), (PERSON, 30, 1), (LEARNER, 4, 5), (ON_CHATBOTS, 10, 9)],
    ids=["usual", "imported in a day", "daily since last month", "a learner", "on chatbots"],
)
def test_a_person_is_not_suspected(fake, out, sentences, count, gap_days):
    row = judged(fake, out, posts_by(sentences, count, gap_days))
    assert (row["judged_kind"], row["judged_topic"]) == ("personal", "food")
    assert max(float(row["judged_spam"]), float(row["judged_machine"])) < 0.3
    assert row["writing_leak_count"] == "0"


def test_a_farm_that_spaces_its_posts_is_suspected_with_evidence(fake, out):
    row = judged(fake, out, posts_by(CHATBOT, 10, gap_days=45))
    assert (row["judged_kind"], float(row["judged_quality"]) < 0.01) == ("machine", True)
    assert row["judged_reasons"].startswith("Suspected to be machine-written.")
    assert 'stock phrases ("' in row["judged_reasons"]


def test_casino_posts_in_a_persons_blog(fake, out):
    injected = posts_by(CASINO, 4, 1, ("Online casino bonus with {}",), first=50)
    row = judged(fake, out, injected + posts_by(PERSON, 10)[1:])
    assert (row["judged_kind"], row["writing_foreign_post_count"]) == ("spam", "4")
    assert "Online casino bonus" in row["judged_reasons"]


def test_a_placeholder_and_a_blog_that_cannot_be_read(fake, out):
    sample = replace(
        posts_by(PERSON)[0], title="Hello world!", paragraphs=("Welcome to WordPress.",)
    )
    left, unread = publish(fake.host(), [sample]), fake.host({"/": html()})
    empty = fake.host({"/": html(), "/feed/": rss({"title": "Moss", "link": "/gone/"})})
    rows = fake.crawl(out, [left, unread, empty]).rows
    assert rows[left.url]["judged_kind"] == "placeholder"
    for site in (unread, empty):
        cells = {k: v for k, v in rows[site.url].items() if k.startswith("judged_") and v}
        assert cells == {"judged_reasons": "Too little of its text could be read to judge it."}


def test_age_lowers_quality_and_not_writing(fake, tmp_path):
    now = judged(fake, tmp_path / "now", posts_by(PERSON))
    fake.pass_days(3_000)
    later = judged(fake, tmp_path / "later", posts_by(PERSON))
    assert later["judged_writing"] == now["judged_writing"]
    assert float(later["judged_quality"]) < float(now["judged_quality"])


def test_watch_tells_once_that_a_blog_has_turned(fake, out):
    own = posts_by(PERSON, 12, gap_days=30)
    fake.crawl(out, [site := publish(fake.host(), own[1:])])
    publish(site, posts_by(CHATBOT, 10, gap_days=1, first=50) + own[1:])
    alerts = fake.watch(out, weight="quality")[0]["alerts"]
    assert [k["detail"][:9] for k in alerts if k["kind"] == "machine"] == ["Suspected"]
    publish(site, posts_by(CHATBOT, 10, gap_days=0.5, first=70, seed=1) + own[1:])
    summary, _ = fake.watch(out)
    assert (summary["measured"], [k for k in summary["alerts"] if k["kind"] == "machine"]) == (
        1,
        [],
    )


def test_topics_of_ones_own(web, out, tmp_path):
    site, topics = publish(web.host(), posts_by(PERSON, 4)), tmp_path / "topics.toml"
    topics.write_text('baking = ["loaves", "dough", "ovens"]\nbirds = "heron swift"')
    assert crawl(out, [site], TOPICS=topics).rows[site.url]["judged_topic"] == "baking"
    topics.write_text("[baking]\nwords = 1")
    assert "each topic its words" in crawl(tmp_path / "b", [site], status=2, TOPICS=topics).stderr


@pytest.mark.parametrize(
    ("language", "own", "stock"),
    [
        ("en", "Last week I tried it.", "It’s important to delve deeper."),
        ("de", "Gestern habe ich es versucht.", "Es spielt eine zentrale Rolle."),
        ("ru", "Вчера я попробовал.", "В современном мире важно отметить это."),
        ("fa", "دیروز امتحان کردم", "در دنیای امروز"),
        ("zh", "昨天我试了一下。", "在当今社会，这至关重要。"),
    ],
)
def test_phrases_in_five_languages(language, own, stock):
    found = [
        [bool(phrases_in(plain(text), kind, language)) for kind in ("experience", "stock")]
        for text in (own, stock)
    ]
    assert found == [[True, False], [False, True]]
    assert phrases_in(own, "stock", "fi") is None


def test_leaks_declarations_and_rewritten_titles():
    titles = ["Best garden hose for small yards", "Best garden hose for large yards", "Moss"]
    titles += [f"Building a garden shed, part {n}" for n in (1, 2)]
    text = "The hose lies behind the shed, and it is long enough to reach all of the beds."
    items = [{"title": title, "description": f"{title}. {text}"} for title in titles]
    items[0]["description"] = "Certainly! Here is a blog post on hoses. " + text
    subject = blog("<footer>All articles are generated by AI.</footer>", items=items)
    assert_measures(
        subject,
        writing_leak_count=1,
        writing_declares_machine=True,
        writing_rewritten_title_share=0.4,
        writing_search_title_share=0.4,
    )
    assert_measures(blog("No post is written by AI.", items=items), writing_declares_machine=False)


@pytest.mark.parametrize(
    ("title", "leaks"),
    [
        ("I cannot fulfill this request", 1),
        ("Please paste the full article", 1),
        ("Certainly! Here is a title for your post", 1),
        ("Why it says “I cannot fulfill this request”", 0),
        ("Meta description: what it is for", 0),
    ],
)
def test_a_models_answer_may_stand_as_a_title(title, leaks):
    text = "The hose lies behind the shed, and it is long enough to reach all of the beds."
    subject = blog(items=[{"title": each, "description": text} for each in ("Moss", title)])
    assert_measures(subject, writing_leak_count=leaks)


def test_few_titles_are_not_called_equally_long():
    items = [{"title": f"The moss on wall {n}"} for n in range(5)]
    assert_measures(blog(items=items[:4]), writing_title_variation=None)
    assert_measures(blog(items=items), writing_title_variation=0.0)


def test_rewritten_titles_need_no_list_of_words():
    titles = [f"Paras puutarhaletku pienelle pihalle {city}" for city in ("Turussa", "Oulussa")]
    titles += [f"Rakennan vajan takapihalle, osa {n}" for n in ("I", "II")]
    assert rewritten_titles(WritingSample([], titles, [], "", "fi")) == titles[:2]


@pytest.mark.parametrize(
    ("said", "expected"),
    [("Moss, mostly", "Moss, mostly"), ("Just another WordPress site", None), ("Notes", None)],
)
def test_the_description_is_the_blogs_own(said, expected):
    head = f'<title>Notes</title><meta name=description content="{said}">'
    assert_measures(blog(head=head), description=expected)


def test_style_ignores_white_space():
    chatbot, person = (" ".join(k).format(*["bread"] * 9) for k in (CHATBOT, PERSON[:4]))
    logits = [style_logit(k, "en", weights.style_weights()) for k in (chatbot, person)]
    assert logits[0] > 0 > logits[1]
    assert style_logit(person.replace(". ", ".\n\n"), "en", weights.style_weights()) == logits[1]


NUMBERS = st.none() | st.floats(0, 1) | st.floats(0, 1e9)


@given(st.fixed_dictionaries(dict.fromkeys(COLUMNS_READ, NUMBERS) | {"language": st.just("en")}))
def test_any_row_gets_scores_from_0_to_1_or_none(row):
    found = judge(row, weights.shipped())
    assert all(
        k is None or 0 <= k <= 1 for k in (found.spam, found.machine, found.writing, found.quality)
    )


def test_the_weights_are_small_and_fit_the_inputs():
    path = ROOT / "blogquality/features/judgement" / weights.FILE
    shipped = json.loads(path.read_text())
    assert path.stat().st_size < 2**20
    assert set(COLUMNS_READ) < {column.name for column in COLUMNS}
    for model, inputs in INPUTS.items():
        assert list(shipped[model]["terms"]) == [each.column for each in inputs]
        assert all(shipped[model]["terms"][k.column][0] * k.sign >= 0 for k in inputs)
