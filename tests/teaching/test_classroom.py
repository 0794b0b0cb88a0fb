import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.browser import driving
from tests.teaching.students import Student, check_isolation


@pytest.mark.slow
def test_students_on_one_link_each_see_only_their_own_clicks():
    async def lecture(url):
        students = await asyncio.gather(*(Student.join(f"{url}?lesson=1") for _ in range(5)))
        await check_isolation(students)
        for student in students:
            await student.leave()

    # Playwright may hold this thread's event loop.
    with driving.server() as url, ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, lecture(url)).result()
