"""A class that clicks in unison on one server: python -m benchmarks.classroom [STUDENTS]

One student is Chromium, timed from the click to the repaint. The others are light clients.
"""

import asyncio
import statistics
import sys
import threading
import time
from collections import defaultdict

from tests.browser import driving
from tests.teaching.students import FIRST_DATA, WAITING, Student, check_isolation

_WATCH_SECONDS = 0.7
_TIME_A_CLICK = """async ([key, text, butNot, waiting]) => {
    const models = [...Bokeh.documents[0].all_models].filter(m => m.data?.markup != null || m.text)
    const has = text => text && models.some(m => `${m.data?.markup ?? m.text}`.includes(text))
    const until = async test => {
        while (!test()) await new Promise(requestAnimationFrame)
        await new Promise(done => requestAnimationFrame(() => setTimeout(done)))
        return (performance.now() - started) / 1000
    }
    const button = [...Bokeh.index.all_views()]
        .map(view => view.shadow_el?.querySelector(`button[data-key="${key}"]`)).find(Boolean)
    const started = performance.now()
    button.click()
    return [await until(() => has(text) && !has(butNot)), await until(() => !has(waiting))]
}"""
_LESSON_DRAWN = """() => [...Bokeh.index.all_views()]
    .some(view => view.shadow_el?.querySelector(".ledger")?.checkVisibility())"""


def clicks():
    """The kind of each click, its key, and what shows or goes once it has been answered."""
    for number in (2, 3, 4, 5, 6, 7, 8, 1):
        key = f"lesson={number}"
        yield "open a lesson", key, f'"{key}" class="" aria-current="true"', None
        if number in (4, 6, 7):
            yield "use its control", "move=1", '"move=1" class="" aria-pressed="true"', None
        if number != 7:
            yield "new data", "seed", "with seed", FIRST_DATA
    yield "use its control", "play", ">Pause<", None


async def timed(student, key, text, but_not):
    started = time.perf_counter()
    student.click(key)
    await student.sees(text, but_not)
    answered = time.perf_counter() - started
    await student.sees(text, WAITING)
    return answered, time.perf_counter() - started


async def together(jobs):
    return await asyncio.gather(*jobs)


def first_visit(tab):
    tab.says("Ready")
    tab.page.wait_for_timeout(1000)
    started = time.perf_counter()
    tab.open("Learn")
    tab.page.wait_for_function(_LESSON_DRAWN)
    print(f"From the Convergence tab to lesson 1: {time.perf_counter() - started:.2f} s")
    tab.page.wait_for_timeout(1000 * _WATCH_SECONDS)
    _, drawn = tab.page.evaluate(_TIME_A_CLICK, [*next(clicks())[1:], WAITING])
    print(f"From there to lesson 2, whose plots are yet to be made: {drawn:.2f} s")


def main(size=20):
    loop, times = asyncio.new_event_loop(), defaultdict(list)
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def begin(jobs):
        return asyncio.run_coroutine_threadsafe(together(jobs), loop)

    with driving.chromium() as browser, driving.server() as url:
        # The last lesson to be made ready in the background.
        tab = driving.Tab(
            browser.new_context(viewport={"width": 1280, "height": 720}), f"{url}?lesson=8"
        )
        tab.sees("possible links are undecided")
        started = time.perf_counter()
        students = begin(Student.join(f"{url}?lesson=1") for _ in range(size - 1)).result()
        print(f"{len(students)} more students joined in {time.perf_counter() - started:.1f} s")
        if len(students) > 2:
            begin([check_isolation(students)]).result()
            print("Each saw only their own clicks")
        for kind, *click in clicks():
            others = begin([timed(student, *click) for student in students])
            times[kind, "Chromium"].append(tab.page.evaluate(_TIME_A_CLICK, [*click, WAITING]))
            times[kind, "others"] += others.result()
            tab.page.wait_for_timeout(1000 * _WATCH_SECONDS)
        begin([student.leave() for student in students]).result()
        assert tab.faults == []
        if not students:
            first_visit(driving.Tab(tab.page.context, url))
    print("Seconds, as median and worst")
    for (kind, who), pairs in times.items():
        spans = [f"{statistics.median(x):.2f} {max(x):.2f}" for x in zip(*pairs, strict=True)]
        if spans:
            print(f"{kind:16}{who:9} answered {spans[0]}   figures {spans[1]}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
