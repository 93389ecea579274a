"""What matters to each group: noisy votes, read together with those of its neighbours."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
from scipy.linalg import solve_triangular
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ..arrays import Bools, Floats, Ints, distinct, least_by, mean_by
from ..grouping.groups import CHAIN_SHARE
from ..progress import Progress
from .gate import Gate
from .noisy_answers import Survey
from .records import Records

Shares = Floats  # (groups, items): the share of a group to whom an item matters

VOTES_AN_ITEM = 12  # so that a purse divides almost evenly among any number of items
POOL_SCALES = 7  # people in a pool of groups, in noise scales
MOST_POOLS = 200  # the fit takes their number cubed
# The standard deviations by which a share may differ from the whole table's: for all, between
# keys, from district to district, and for one group alone.
COMMON_SPREAD, KEY_SPREADS, DISTRICT_SPREADS, OWN_SPREAD = 0.1, (0.05, 0.2), (0.03, 0.15, 0.3), 0.03
REACHES = (0.5, 1.5)  # how far a district's taste carries, in the pools' mean distance apart
ACROSS_KEYS = 0.8  # the part of a district's taste that its people share whatever their key
ONE_VOTE = 0.15  # the usual variance of one person's yes or no
DRAWS = 200
# In standard deviations. Smoothing lifts a share beside a district where it is high, so with this
# margin a chain is more often its members' own.
FURTHER_MARGIN = 0.5
LEAST_OVERLAP = 0.05  # of a group; two shares that add up to about 1 are likely to be rivals


@dataclass(frozen=True)
class Voters:
    """Groups that vote: each one's key preference, centre in space, and estimated people."""

    key: Ints
    space: Floats
    size: Floats


@dataclass(frozen=True)
class Tastes:
    """Estimated shares, and the standard deviation of each. An item that was not asked has 1."""

    shares: Shares
    spread: Shares

    def beyond_doubt(self, keys: Ints) -> Shares:
        """Return the shares that chains are made from: 0 for a further item that is in doubt.

        Between districts of different tastes, two items can each matter to half of a group and both
        to nobody. So after the key and the next item, a further one must pass `CHAIN_SHARE` by a
        margin, and the two shares must be too large to be those of different people.
        """
        others = np.where(keys[:, None] == np.arange(self.shares.shape[1]), -1, self.shares)
        is_next = others.argmax(axis=1)[:, None] == np.arange(others.shape[1])
        least = self.shares - FURTHER_MARGIN * self.spread
        to_both = least + others.max(axis=1, keepdims=True) - 1
        return np.where(
            is_next | ((least >= CHAIN_SHARE) & (to_both > LEAST_OVERLAP)), self.shares, 0
        )

    def confidence(self, keys: Ints) -> Floats:
        """Return the chance that each group's own members would give its chain, in that order."""
        is_key = keys[:, None] == np.arange(self.shares.shape[1])

        def chains(shares: Shares) -> Ints:
            """Rank the items of each chain, and fill the rest of the row with -1."""
            shares = np.where(is_key, np.inf, shares)
            ranked = np.argsort(-shares, axis=1, kind="stable")
            return np.where(np.take_along_axis(shares, ranked, 1) >= CHAIN_SHARE, ranked, -1)

        # The fixed seed is public and adds no privacy.
        wobbles = np.random.default_rng(0).standard_normal((DRAWS, self.shares.shape[1]))
        drawn = (chains(np.clip(self.shares + self.spread * each, 0, 1)) for each in wobbles)
        published = chains(self.beyond_doubt(keys))
        return np.mean([(each == published).all(axis=1) for each in drawn], axis=0)


@dataclass(frozen=True)
class _Prior:
    """How shares vary, as a Gaussian process over keys and space. `reach` is in metres."""

    key_spread: float
    district_spread: float
    reach: float

    def covariance(self, one: Voters, other: Voters) -> Floats:
        same_key = one.key[:, None] == other.key
        district = self.district_spread**2 * np.exp(-cdist(one.space, other.space) / self.reach)
        shared = np.where(same_key, 1, ACROSS_KEYS)
        return COMMON_SPREAD**2 + self.key_spread**2 * same_key + district * shared

    @property
    def variance(self) -> float:
        return COMMON_SPREAD**2 + self.key_spread**2 + self.district_spread**2


def count_tastes(
    gate: Gate[Records], share: Fraction, groups: Voters, survey: Survey, progress: Progress
) -> Tastes:
    """Estimate the share of each group to whom each item matters. Records must have a `group`.

    Neighbouring groups with one key are pooled until they have people enough to tell. Each person
    votes for or against the asked items but the pool's key. Blanks cast no vote, as the rules that
    fill them are the whole table's, and would make every district alike.
    """
    keys, asked = groups.key, survey.abstains.shape[1]
    items = max(asked - int((keys < asked).all()), 1)
    enough = float(POOL_SCALES * items / (gate.epsilon * share))
    pool = _pools(groups, max(enough, float(groups.size.sum()) / MOST_POOLS))
    pool_key, item, purse = keys[least_by(pool)], np.arange(asked), VOTES_AN_ITEM * items

    def votes(records: Records) -> tuple[Ints, Ints]:
        group = records.group
        cast = _cast(purse, keys[group, None] != item, records.abstains[:, :asked])
        first_cell = np.where(group >= 0, pool[group], -1) * asked  # without a group, all are < 0
        cast *= 2 * records.matters[:, :asked].astype(np.int8) - 1
        return first_cell[:, None] + item, cast

    name = "Votes on each item, by pooled groups"
    table = gate.count(name, share, len(pool_key) * asked, votes, purse)
    usual = [
        _cast(purse, item != key, survey.abstains).mean(axis=0) for key in range(len(survey.shares))
    ]
    # Were all of a pool's people for an item, and not half, its cell would rise by half of this.
    swing = 2 * np.maximum(usual, 1e-3)[pool_key]
    lead, noise = table.values.reshape(swing.shape) / swing, table.variance.reshape(swing.shape)
    return _fit(groups, pool, lead, noise / swing**2, survey.shares, progress)


def _cast(purse: int, open_to_vote: Bools, abstains: Bools) -> Ints:
    """Share each person's purse of votes among the open items that they answered.

    One who answered none of them votes on all, as the rules filled them in.
    """
    answered = open_to_vote & ~abstains
    voted = np.where(answered.any(axis=1, keepdims=True), answered, open_to_vote)
    return voted * (purse // np.maximum(voted.sum(axis=1, keepdims=True), 1))


def _pools(groups: Voters, enough: float) -> Ints:
    """Cut each key's groups, in an order that keeps neighbours together, into equal pools."""
    order = cKDTree(groups.space, leafsize=1).indices
    order = order[np.argsort(groups.key[order], kind="stable")]
    key, people = groups.key[order], np.maximum(groups.size[order], 1)
    total = np.bincount(key, people)
    middle = np.cumsum(people) - people / 2 - (np.cumsum(total) - total)[key]
    part = np.floor(middle / total[key] * np.maximum(total // enough, 1)[key])
    return distinct(key, part)[1][np.argsort(order)]


def _fit(
    groups: Voters, pool: Ints, lead: Floats, noise: Floats, overall: Floats, progress: Progress
) -> Tastes:
    """Krige each item's shares, under the prior that makes the votes likeliest.

    `lead` is (pools, asked): yeses over half the people. `noise` is its variance. Where tastes are
    the same everywhere, that prior averages the whole map; where they differ, it keeps them apart.
    """
    size, (count, asked) = np.maximum(groups.size, 1), lead.shape
    people = np.bincount(pool, size)
    pools = Voters(groups.key[least_by(pool)], mean_by(pool, groups.space, size, count), people)
    own, part = OWN_SPREAD**2 + ONE_VOTE / size, size / people[pool]
    alone = np.bincount(pool, part**2 * own)[:, None] + noise / people[:, None] ** 2
    miss = 0.5 + lead / people[:, None] - overall[:asked]
    voted = [np.flatnonzero(pools.key != item) for item in range(asked)]

    def whitened(prior: _Prior) -> list[tuple[Floats, Floats]]:
        """For each item, the Cholesky factor of its votes, and their misses made independent."""
        progress.at()
        covariance = prior.covariance(pools, pools)
        roots = [
            np.linalg.cholesky(covariance[np.ix_(rows, rows)] + np.diag(alone[rows, item]))
            for item, rows in enumerate(voted)
        ]
        return [(root, _divide(root, miss[voted[i], i])) for i, root in enumerate(roots)]

    def surprise(prior: _Prior) -> float:
        return sum(np.log(root.diagonal()).sum() + z @ z / 2 for root, z in whitened(prior))

    apart = float(cdist(pools.space, pools.space).mean()) + 1.0
    choices = product(KEY_SPREADS, DISTRICT_SPREADS, [apart * reach for reach in REACHES])
    prior = min((_Prior(*each) for each in choices), key=surprise)
    between = prior.covariance(pools, groups)
    between[pool, np.arange(len(pool))] += part * own
    shares, spread = np.ones((len(pool), len(overall))), np.zeros((len(pool), len(overall)))
    for item, (root, z) in enumerate(whitened(prior)):
        gain = _divide(root, between[voted[item]])
        shares[:, item] = overall[item] + z @ gain
        spread[:, item] = np.sqrt(np.maximum(prior.variance + own - (gain**2).sum(axis=0), 0))
    return Tastes(np.clip(shares, 0, 1), spread)


def _divide(root: Floats, values: Floats) -> Floats:
    return solve_triangular(root, values, lower=True) if len(root) else values
