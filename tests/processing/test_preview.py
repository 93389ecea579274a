import re
from pathlib import Path

import pytest

from pipkq_plugin.core.reports.guarantee import belief
from tests.core.privacy.checks import recording
from tests.processing.village import people, query
from tests.support import refusal, run


def preview(**parameters):
    with recording():
        report = run("previewprivacy", ..., **parameters)["REPORT"]
    return Path(report).read_text(encoding="utf-8")


def lines(page, epsilon):
    """Return the cells of an epsilon's row in each table."""
    found = re.findall(rf"<tr><td>{epsilon}</td><td>(.*?)</td></tr>", page)
    return [row.split("</td><td>") for row in found]


def public(**more):
    return {name: value for name, value in query(**more).items() if "USER" not in name}


def test_a_head_count_alone_gives_what_an_observer_learns_and_the_margins_of_counts():
    observer, counts = lines(preview(), 1)
    # e / (e + 99), e / (e + 9) and e / (e + 1), rounded up.
    assert observer == ["2.72", "3%", "24%", "74%"]
    # At a scale of 1 / 0.96, noise passes 2 in 8% of counts, and 3 in 3%.
    assert counts[0] == "±3"


@pytest.mark.parametrize(("epsilon", "after"), [(1e-12, "50%"), (4, "99%"), (1e6, "over 99%")])
def test_an_observer_is_never_said_to_be_certain(epsilon, after):
    assert belief(epsilon, 0.5) == after


def test_invented_people_show_that_more_epsilon_gives_more_groups(ledger):
    page = preview(**public(), HEAD_COUNT=800, K=1)
    assert lines(page, 0.1)[2][:2] == ["800", "too few people"]
    assert int(lines(page, 0.5)[2][1]) <= 800 / 160 < int(lines(page, 4)[2][1]) <= 800 / 20
    assert "onfidential" not in page
    assert (page.count("<svg"), page.count("<circle")) == (3, 3 * 6)
    assert ledger.entries() == []


def test_a_million_people_are_tried_as_a_sample():
    assert lines(preview(**public(), HEAD_COUNT=1_000_000), 1)[2][1].startswith("over ")


def test_a_preview_of_real_users_spends_nothing_and_says_that_it_is_confidential(ledger):
    page = preview(**query(USERS=people(300)), TRIALS=1, EPSILON=3)
    assert (page.count("<svg"), page.count("<circle")) == (3, 3 * 7)
    assert "Confidential" in page
    assert "outside the guarantee" in page
    assert ledger.entries() == []


def test_roads_without_places_are_refused():
    assert refusal("previewprivacy", ROADS=query()["ROADS"]).startswith("ROADS, POIS")
