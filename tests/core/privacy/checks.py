"""The three kinds of privacy check: replay, the sampler's fit, and a statistical audit."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest.mock import patch

import numpy as np
from scipy import stats

from pipkq_plugin.core.privacy.gate import Gate
from pipkq_plugin.core.privacy.noise import STEPS


class PrivacyViolation(AssertionError):
    pass


@dataclass
class Tape:
    """The true table, scales and noisy answer of every release in a run."""

    releases: list = field(default_factory=list)


@contextmanager
def recording(seed=0):
    tape, add_noise, random = Tape(), Gate._add_noise, np.random.default_rng(seed)

    def record(gate, true, scales):
        gate._random_bytes = random.bytes
        tape.releases.append((true.copy(), scales.copy(), add_noise(gate, true, scales)))
        return tape.releases[-1][2].copy()

    with patch.object(Gate, "_add_noise", record):
        yield tape


@contextmanager
def replaying(tape, epsilon):
    """Feed a run the recorded answers, and check that the true tables differ by epsilon at most."""
    releases, loss = list(tape.releases), []

    def replay(_gate, true, scales):
        if not releases or not np.array_equal(scales, releases[0][1]):
            raise PrivacyViolation("cells or scales differ")
        before, _, answer = releases.pop(0)
        loss.append((np.abs(true - before) * STEPS / scales).sum())
        return answer.copy()

    with patch.object(Gate, "_add_noise", replay):
        yield loss
    if releases:
        raise PrivacyViolation("fewer tables were released")
    if sum(loss) > epsilon * (1 + 1e-12):
        raise PrivacyViolation(f"the loss is {sum(loss)}")


def check_replay(publish, table, neighbour, epsilon, seed=0):
    """Check that the same noisy answers make `publish` write the same. Return the loss."""
    with recording(seed) as tape:
        first = publish(table)
    with replaying(tape, epsilon) as loss:
        second = publish(neighbour)
    if differing := [name for name in first if first[name] != second[name]]:
        raise PrivacyViolation(f"outputs differ: {differing}")
    return sum(loss)


def fits_discrete_laplace(drawn, scale):
    """Compare with scipy's mass function by chi-squared, on bins of about equal mass."""
    law = stats.dlaplace(1 / scale)
    edges = np.unique(np.concatenate([law.ppf(np.linspace(0.002, 0.998, 60)), [-1, 0]]))
    expected = np.diff(law.cdf(edges), prepend=0, append=1) * len(drawn)
    seen = np.bincount(np.searchsorted(edges, drawn), minlength=len(expected))
    return stats.chisquare(seen, expected).pvalue > 1e-4


def audited_epsilon(without, with_, confidence=0.9999):
    """Return a Clopper-Pearson lower bound on epsilon, from a statistic on two neighbours."""
    best, count = 0.0, len(without)
    for threshold in np.unique(
        np.quantile(np.concatenate([without, with_]), np.linspace(0.05, 0.95, 10))
    ):
        for likely, unlikely in (
            (with_ > threshold, without > threshold),
            (without <= threshold, with_ <= threshold),
        ):
            low = stats.binomtest(int(likely.sum()), count).proportion_ci(confidence).low
            high = stats.binomtest(int(unlikely.sum()), count).proportion_ci(confidence).high
            best = max(best, np.log(max(low, 1e-300) / high))
    return best
