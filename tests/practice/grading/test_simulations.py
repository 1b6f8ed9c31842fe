"""Small runs of the simulations. docs/practice.md has the counts of a long run."""

from tests.support import simulations


def get_outcomes(counts):
    return {outcome for _, outcome in counts}


def test_students_who_follow_the_printed_instructions_are_correct():
    assert get_outcomes(simulations.simulate_right_students(64)) == {"correct"}


def test_a_near_miss_is_never_called_correct():
    outcomes = get_outcomes(simulations.simulate_near_misses(48))
    assert outcomes - {"a rounding that the rule allows"} == {"not correct"}


def test_the_same_mistake_gets_the_same_mark():
    marks = {}
    for mistake, mark in simulations.simulate_repeated_mistakes(16):
        marks.setdefault(mistake, set()).add(mark)
    assert min(marks.pop("a slip shown in its row")) == 90  # more if it changes no height
    assert marks == {
        "another linkage": {50},
        "another linkage, with rows": {50},
        "another scale": {90},
        "first height off by 0.3": {90},
        "last height off by 0.3": {80},
        "the closest pair overlooked": {80},
    }


def test_every_named_cause_gives_the_student_s_number():
    assert get_outcomes(simulations.simulate_causes(48)) == {"gives the number", "no cause named"}
