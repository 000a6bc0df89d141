"""Probabilities, and hits that count as one event."""

from hypothesis import given
from hypothesis import strategies as st

from stdetect import Hit
from stdetect.detection.merging import Candidate
from stdetect.scanning.events import link_events
from stdetect.scanning.fusion import engine_probability, verified_probability, worth_a_look

LEFT, RIGHT = (0, 0, 10, 10), (50, 0, 60, 10)


def candidate(shot, start_s, end_s, box=LEFT, score=0.9):
    return Candidate(Hit("", "drinking", score, start_s, (start_s + end_s) / 2, end_s, box), shot, b"")


def events(*candidates):
    return "".join(hit.event for hit in link_events(candidates))


def test_a_sip_across_cuts_is_one_event():
    assert events(candidate(0, 3, 5), candidate(1, 5.05, 6, RIGHT)) == "00"
    assert events(candidate(2, 6, 7), candidate(0, 3, 5), candidate(1, 5, 6)) == "000"


def test_a_pause_a_weak_hit_or_another_person_is_another_event():
    assert events(candidate(0, 3, 4), candidate(1, 5, 6)) == "01"
    assert events(candidate(0, 3, 5), candidate(0, 5, 7)) == "01"
    assert events(candidate(0, 3, 5), candidate(0, 3, 5, RIGHT)) == "01"
    assert events(candidate(0, 3, 5), candidate(2, 6, 7), candidate(1, 5, 6, score=0.01)) == "012"


def test_a_doubtful_hit_does_not_make_one_event_of_two():
    assert events(candidate(0, 3, 5), candidate(2, 6, 7), candidate(1, 5, 6, score=0.2)) == "010"


def test_two_who_drink_through_a_cut_are_two_events():
    assert (
        events(candidate(0, 3, 5), candidate(0, 3, 5, RIGHT), candidate(1, 5, 6), candidate(1, 5, 6, RIGHT)) == "0101"
    )


def test_a_second_hit_on_a_long_drag_is_the_same_event():
    assert events(candidate(0, 3, 6), candidate(0, 4.5, 7)) == "00"


@given(st.floats(-8, 10), st.floats(-12, 12), st.floats(0.01, 1))
def test_probabilities_keep_the_order_of_the_evidence(engine, verifier, step):
    score = verified_probability(engine, verifier)
    assert 0 < score < verified_probability(engine + step, verifier) < 1
    assert score < verified_probability(engine, verifier + step)
    assert 0 < engine_probability(engine) < engine_probability(engine + step) < 1


def test_looks_are_bounded_whatever_the_engine_thinks():
    dull, eager = ([candidate(0, 0, 1, score=score)] * 500 for score in (-3, 9))
    assert [len(worth_a_look(ranked, 60)) for ranked in (dull, eager)] == [16, 24]
    assert len(worth_a_look(dull, 1)) == 6
