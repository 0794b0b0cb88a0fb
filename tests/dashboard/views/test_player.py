import threading
from types import SimpleNamespace

import pytest

from mixbn_assets.texts import LESSONS
from mixbn_dashboard.views.learn import lesson as playing
from mixbn_dashboard.views.learn.chains import ClosingLesson
from mixbn_dashboard.views.learn.tab import COURSE, LearnTab, lesson_number
from tests.helpers import wait_until


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(playing, "time", clock)
    return clock


def test_an_address_names_a_lesson_or_gets_the_first():
    asked = ["", "4", "8", "9", "0", "-1", "four", "²"]
    assert [lesson_number(text) for text in asked] == [0, 4, 8, 1, 1, 1, 1, 1]
    assert [lesson.key for lesson in COURSE] == list(LESSONS)


@pytest.mark.parametrize("lesson", [each for each in COURSE[1:] if each.frames > 1])
def test_a_lesson_plays_slowly_enough_to_watch_and_then_stops(lesson, clock):
    player = playing.Player(lesson())
    wait_until(player.outcome)
    while player.playing:
        clock.now += 0.125
        player.advance()
    assert player.lesson.frame == lesson.frames - 1
    assert 3 < clock.now < 10


def test_work_that_has_not_begun_is_dropped_when_a_lesson_is_left():
    begun, release = [], threading.Event()

    class Slow(ClosingLesson):
        def work(self, seed):
            return (lambda: begun.append(self) or release.wait(),)

    players = [playing.Player(Slow()) for _ in range(3)]
    try:
        for player in players:
            player.press("seed")
            player.outcome()
        wait_until(lambda: len(begun) == 2)
        players[2].leave()
    finally:
        release.set()
    later = playing.Player(Slow())
    later.press("seed")
    later.outcome()
    wait_until(lambda: later.lesson in begun)
    assert players[2].lesson not in begun


@pytest.mark.slow
def test_every_position_of_every_control_can_be_drawn_at_the_first_frame_and_the_last(clock):
    tab = LearnTab(1)
    for number, lesson in enumerate(COURSE, 1):
        tab.press(f"lesson={number}")
        for position in range(len(lesson.labels)):
            tab.press(f"move={position}")
            for key in ("reset", *["step"] * (lesson.frames - 1)):
                tab.press(key)
                if key == "reset":
                    wait_until(lambda: tab.refresh() or tab._outcome is not None)
            tab.refresh()
            words = tab._takeaway.object
            assert "nan" not in words
            assert "went wrong" not in words
