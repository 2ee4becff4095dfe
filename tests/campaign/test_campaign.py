import pytest

from tests.campaign.nemesis import campaign
from tests.support.failovers import pair_of
from tests.support.processes import needs_fork

pytestmark = needs_fork


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "pgbouncer", "mariadb", "mysql"])
def test_no_fault_repeats_an_allocated_key(database, name):
    outcome = campaign(database(name), "allocator", rounds=1)
    assert outcome.repeats == 0
    assert outcome.keys > 10_000
    assert outcome.faults["cut before commit"] + outcome.faults["cut after commit"]


@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
@pytest.mark.parametrize("broken", ["none", "never-jumps"])
def test_failovers_and_restores_repeat_keys_only_without_the_jump(server, name, broken):
    with pair_of(server(name)) as pair:
        outcome = campaign(pair.database, "allocator", 1, broken=broken, pair=pair)
    assert (outcome.faults["failover"], outcome.faults["restore"]) == (2, 1)
    assert outcome.keys > 10_000
    assert (outcome.repeats == 0) is (broken == "none")


def test_no_fault_or_clock_step_repeats_a_snowflake(database):
    outcome = campaign(database("postgresql"), "snowflake", rounds=1)
    assert outcome.repeats == 0
    assert outcome.keys > 10_000


@pytest.mark.parametrize(
    ("mode", "broken"), [("allocator", "blind-give-back"), ("snowflake", "forgets-leases")]
)
def test_it_catches_a_store_that_is_broken_on_purpose(database, mode, broken):
    assert any(campaign(database("sqlite"), mode, 1, seed, broken).repeats for seed in range(1, 5))
