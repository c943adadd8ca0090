"""Of what a crawl found behind a blog's columns, the findings that are out of the ordinary."""

from collections.abc import Mapping
from typing import Any, NamedTuple

_ORDINARY: dict[str, dict[str, float]] = {
    # Up to these values nothing is shown: about 49 of 50 people's blogs stay within each.
    "Signs of spam": {
        "spam_is_parked": 0,
        "spam_has_doorway": 0,
        "spam_hidden_word_count": 0,
        "spam_hidden_link_count": 0,
        "spam_top_word_share": 0.1,
        "writing_declares_machine": 0,
        "writing_leak_count": 0,
        "writing_vice_share": 0,
        "writing_foreign_post_count": 0,
        "writing_stock_phrase_rate": 5,
        "writing_sales_rate": 10,
        "writing_search_title_share": 0.25,
        "writing_rewritten_title_share": 0.5,
        "production_templated_title_share": 0.8,
        "production_repeated_heading_share": 0.8,
        "production_busiest_day_post_count": 10,
    },
    "Ads and tracking": {
        "commerce_ad_network_count": 0,
        "commerce_ad_slot_count": 0,
        "commerce_affiliate_link_count": 0,
        "commerce_sponsored_link_count": 0,
        "commerce_popup_count": 0,
        "commerce_has_paywall": 0,
        "commerce_tracker_count": 0,
    },
    "Signs of neglect": {"production_stock_post_count": 0, "production_placeholder_count": 0},
}


class Sign(NamedTuple):
    """A column whose value stands out, with what was found."""

    column: str
    findings: list[str]


def signs_in(row: Mapping[str, Any], evidence: Mapping[str, list[str]]) -> dict[str, list[Sign]]:
    """A blog's signs under their headings. A heading without any is left out."""
    found = {
        heading: [
            Sign(name, evidence[name])
            for name, most in bounds.items()
            if evidence.get(name) and (row.get(name) or 0) > most
        ]
        for heading, bounds in _ORDINARY.items()
    }
    return {heading: signs for heading, signs in found.items() if signs}
