"""A blogosphere whose truth is known: good blogs, a link farm, a mirror and an endless calendar."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from random import Random

from blogquality.blog.links import LinkKind
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply
from blogquality.demo.writing import Habits, write_posts

_SHARES = {"good": 0.1, "farm": 0.1, "shop": 0.15}
# For each kind of link, how many a blog has, and the odds of good, ordinary, shop and farm targets.
_LINKING = {
    "good": {
        LinkKind.BLOGROLL: (6, (70, 30, 0, 0)),
        LinkKind.POST: (6, (15, 55, 30, 0)),
        LinkKind.COMMENT: (8, (5, 70, 5, 20)),
    },
    "ordinary": {
        LinkKind.BLOGROLL: (3, (15, 85, 0, 0)),
        LinkKind.POST: (4, (10, 55, 35, 0)),
        LinkKind.COMMENT: (3, (2, 48, 10, 40)),
    },
}
_FARM_LINKS = 30
_NOW = datetime(2025, 6, 1, tzinfo=UTC)


@dataclass
class PlantedSite:
    """The truth about one site: its role, and the numbers of the sites that it links to."""

    role: str
    """`good`, `ordinary`, `farm`, `shop`, `mirror` or `calendar`."""
    links: dict[LinkKind, list[int]] = field(default_factory=dict)


class CalendarTrap(dict[str, Reply]):
    """The pages of a crawler trap: every path gives a page that links to twenty further ones."""

    def get(self, target: str, _: object = None) -> Reply:
        links = "".join(f'<a href="{target.rstrip("/")}/{n}/blog/">next</a>' for n in range(20))
        return Reply(f"<!DOCTYPE html><title>Calendar</title><p>{links}".encode())


class PlantedGraph:
    """A link graph of `size` numbered sites with known roles, to judge discovery and ranking by.

    Site 0 is good, and has a mirror. One good blog's blogroll leads into the farm.
    """

    def __init__(self, size: int, seed: int = 1) -> None:
        random = Random(seed)
        roles = [role for role, share in _SHARES.items() for _ in range(max(8, int(share * size)))]
        roles += ["mirror", "calendar"] + ["ordinary"] * (size - len(roles) - 2)
        self.sites = [PlantedSite(role) for role in roles]
        self._numbers = {
            role: [n for n, own in enumerate(roles) if own == role] for role in {*roles}
        }
        pools = [self.of_role(role) for role in ("good", "ordinary", "shop", "farm")]
        good, _, _, farm = pools
        for n, site in enumerate(self.sites):
            for kind, (count, odds) in _LINKING.get(site.role, {}).items():
                drawn = (random.choice(pool) for pool in random.choices(pools, odds, k=count))
                site.links[kind] = [target for target in dict.fromkeys(drawn) if target != n]
            if site.role == "farm":
                others = [member for member in farm if member != n]
                site.links[LinkKind.BLOGROLL] = random.sample(others, min(_FARM_LINKS, len(others)))
            elif site.links and n % 5 == 0:
                site.links[LinkKind.BLOGROLL] += self.of_role("calendar")
        self.sites[good[1]].links[LinkKind.BLOGROLL] += [farm[0], *self.of_role("mirror")]

    def of_role(self, role: str) -> list[int]:
        """The numbers of the sites that have this role."""
        return self._numbers[role]

    def pages(self, n: int, origin_of: Callable[[int], str]) -> dict[str, Reply]:
        """The pages of site `n` by path. `origin_of` gives the address of a site's number."""
        role = self.sites[n].role
        if role == "calendar":
            return CalendarTrap()
        if role == "shop":
            return {"/": Reply(b"<!DOCTYPE html><title>Shop</title><h1>Open from nine</h1>")}
        writer = 0 if role == "mirror" else n

        def targets(kind: LinkKind) -> list[str]:
            days = dict.fromkeys(self.of_role("calendar"), f"{n}/")
            return [
                f"{origin_of(k)}/{days.get(k, '')}" for k in self.sites[writer].links.get(kind, ())
            ]

        def markup(kind: LinkKind) -> tuple[str, ...]:
            return tuple(f'See <a href="{url}">this</a>.' for url in targets(kind))

        first, *others = write_posts(str(writer), "en", _NOW, Habits(3, 2, comments=0, topics=1))
        first = replace(
            first,
            paragraphs=first.paragraphs + markup(LinkKind.POST),
            comments=markup(LinkKind.COMMENT),
        )
        blogroll = tuple(targets(LinkKind.BLOGROLL))
        engine = ENGINES["wordpress"]
        return Publication(
            origin_of(n), f"Blog {writer}", "en", engine, [first, *others], blogroll
        ).pages()
