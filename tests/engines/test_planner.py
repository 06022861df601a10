from limen.engines.planner import Offer, Planner
from limen.support.jit import Debt


def offer(name, row, *debts):
    return Offer(name, lambda: name, tuple(debts), row=row)


def test_a_job_that_repays_a_preparation_gets_it_at_once():
    planner = Planner([offer("slow", 1e-3), offer("fast", 1e-6, Debt(1))])
    assert [planner.choose(rows) for rows in (1, 2000, 1)] == ["slow", "fast", "fast"]


def test_small_jobs_go_without_for_about_as_long_as_the_preparation_takes():
    planner = Planner([offer("slow", 1e-5), offer("fast", 1e-8, Debt(0.1))])
    chosen = [planner.choose(10) for _ in range(2000)]
    assert 1000 <= chosen.count("slow") <= 1050
    assert chosen[-1] == "fast"


def test_an_engine_that_saves_nothing_is_never_made():
    planner = Planner([offer("ready", 1e-3), offer("no faster", 1e-3, Debt(0.01))])
    assert {planner.choose(100) for _ in range(100)} == {"ready"}


def test_networks_share_what_is_loaded_once():
    shared = Debt(1)
    first, second = (Planner([offer("slow", 1e-3), offer("fast", 0, shared)]) for _ in range(2))
    assert (first.choose(2000), second.choose(1)) == ("fast", "fast")


def test_an_offer_that_does_not_suit_is_dropped_and_pays_nothing():
    shared = Debt(1)
    planner = Planner([offer("slow", 1e-3), Offer("unsuited", lambda: None, (shared,))])
    assert (planner.choose(2000), planner.choose(2000), shared.owed) == ("slow", "slow", 1)


def test_only_a_very_long_job_pays_in_advance():
    planner = Planner([offer("slow", 1e-9), offer("fast", 0, Debt(0.5))], foresight=0.3)
    jobs = 1000, 1000, 10**5, 10**5
    assert [planner.choose(rows) for rows in jobs] == ["slow", "slow", "slow", "fast"]
