import mixbn
from tests.findings import studies


def test_the_days_that_are_asked_for_would_do():
    def verdict(days):
        return mixbn.sufficiency(studies.planted(0, 0.3, days=days)[0])

    now = verdict(14)
    assert now.level == "little"
    more = int(now.table.query("findable <= 0.4 and kind == 'lagged'")["more_days"].min())
    assert f"About {more} more days" in now.detail
    assert 0.3 < verdict(14 + more).findable <= 0.4


def test_without_a_clock_it_asks_for_observations(small):
    verdict = mixbn.sufficiency(small)
    assert "more pairs" in verdict.detail
    assert verdict.table["more_days"].isna().all()


def test_sufficiency_counts_a_link_as_found_when_it_would_be_present(monkeypatch):
    result = mixbn.fit(studies.noise(0, 12, rows=22), prior="uniform", iterations=50, seed=0)
    strict = mixbn.sufficiency(result).curve["power"]
    monkeypatch.setattr("mixbn.findings.checks.power.LEAST_PRESENT", 0.5)
    gains = (mixbn.sufficiency(result).curve["power"] - strict).dropna()
    assert gains.min() >= 0
    assert gains.max() > 0.1
