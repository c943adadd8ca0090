"""Engines and hosts of which little more than the name is known."""

from blogquality.platforms.base import Platform

_NAMES = (
    "docusaurus, dotclear, drupal, eleventy, joomla, livejournal, mkdocs, movable type, "
    "publii, quarto, serendipity, textpattern, typecho, typepad, typo3, vuepress, wix"
)
OTHERS = tuple(Platform(name) for name in _NAMES.split(", "))
