"""Put into sentences what has raised a suspicion of spam or of machine writing."""

from dataclasses import dataclass

from blogquality.features.judgement.facts import BlogFacts, rounded, with_example
from blogquality.features.judgement.judge import Judgement

_MOST_SIGNS, _LEAST_EFFECT = 4, 0.4


@dataclass(frozen=True)
class _Sign:
    """A sentence, and the values of its column for which it is true."""

    sentence: str
    """`{value}` stands for the value, `{about}` for it rounded, and `{s}` for a plural's ending."""
    at_least: float = 0
    at_most: float = float("inf")


_SIGNS = {
    "writing_first_person_rate": _Sign('The writer hardly ever says "I"', at_most=2),
    "writing_experience_rate": _Sign("Hardly anything is told at first hand", at_most=0.5),
    "writing_aside_rate": _Sign("It has hardly any asides or doubts", at_most=2),
    "writing_stock_phrase_rate": _Sign("It has many of a chatbot's stock phrases", 3),
    "writing_stock_structure_share": _Sign(
        "{value:.0%} of the posts read have a chatbot's layout", 0.25
    ),
    "writing_machine_style": _Sign("Its wording is like a chatbot's", 0.5),
    "writing_length_variation": _Sign("The posts read are about equally long", at_most=0.2),
    "writing_search_title_share": _Sign(
        "{value:.0%} of its newest titles look made for search engines", 0.2
    ),
    "writing_mean_cited_sites": _Sign("The posts read cite hardly any sources", at_most=0),
    "writing_leak_count": _Sign("A chat or a prompt shows in {value} post{s}", 1),
    "writing_declares_machine": _Sign("It says that a machine writes it", 1),
    "writing_daily_words": _Sign("Its feed shows about {about} words a day", 1_500),
    "writing_title_variation": _Sign("Its titles are about equally long", at_most=0.15),
    "writing_shared_phrase_share": _Sign(
        "A typical post shares {value:.0%} of its phrases with others", 0.1
    ),
    "writing_rewritten_title_share": _Sign(
        "{value:.0%} of its newest titles share most words with another", 0.2
    ),
    "production_repeated_heading_share": _Sign(
        "{value:.0%} of its subheadings stand in several posts", 0.3
    ),
    "writing_sales_rate": _Sign("It talks much of buying and of offers", 5),
    "spam_repeated_phrase_share": _Sign("Its home page keeps repeating itself", 0.3),
    "coherence_post_pair_cosine": _Sign("Its newest posts use much the same words", 0.4),
    "link_outgoing_host_count": _Sign("Its home page links to no other site", at_most=0),
    "writing_vice_share": _Sign(
        "{value:.0%} of its newest posts are on gambling, pills or the like", 0.03
    ),
    "writing_foreign_post_count": _Sign(
        "It pushes what the blog is not about in {value} post{s}", 1
    ),
    "commerce_affiliate_link_count": _Sign("It has {value} affiliate link{s}", 1),
    "commerce_has_ads": _Sign("It is set up for ads", 1),
    "spam_hidden_link_count": _Sign("It hides {value} link{s}", 1),
    "spam_has_doorway": _Sign("It sends its readers on to another site", 1),
}


def signs_of(result: Judgement, model: str, facts: BlogFacts) -> list[str]:
    """What has raised a model's answer, with examples. What a blog has comes before its lacks."""
    raising = [each for each in result.effects.get(model, ()) if each[1] >= _LEAST_EFFECT]
    sentences, shown = [], set[str]()
    for each, _ in sorted(raising, key=lambda k: (k[0].sign < 0, -k[1])):
        if sentence := _sentence(each.column, facts):
            example = next((k for k in facts.findings(each.column) if k not in shown), "")
            shown.add(example)
            sentences.append(with_example(sentence, example))
    return sentences[:_MOST_SIGNS]


def _sentence(column: str, facts: BlogFacts) -> str:
    sign, value = _SIGNS.get(column), facts.value(column)
    if not sign or value is None or not sign.at_least <= value <= sign.at_most:
        return ""
    return sign.sentence.format(value=value, about=rounded(value), s="" if value == 1 else "s")
