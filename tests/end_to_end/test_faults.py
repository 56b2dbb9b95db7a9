from benchmarks.deployment import faults
from benchmarks.deployment.services import find_program
from tests.conftest import need


def test_no_acknowledged_answer_is_lost_to_kills_a_database_crash_or_a_full_disk():
    need(find_program("postgres") and find_program("redis-server"), "PostgreSQL and Redis")
    need(faults.can_mount(), "the right to mount a small disk")
    outcome = faults.run(kills=8)
    assert outcome.failed_requests > 0
    assert outcome.stored == outcome.acknowledged
    assert set(outcome.stored.values()) == {1}
    assert outcome.credited == outcome.stored.total()
    assert outcome.asked == outcome.budget
