import gc
import weakref

import mixbn
from mixbn_dashboard.server import workspaces
from mixbn_dashboard.views.page import Page
from tests.dashboard.workspace.test_workspace import do
from tests.helpers import wait_until


def test_the_server_pauses_then_forgets_what_no_page_shows():
    known = workspaces.Workspaces(lambda workspace: workspace.change_settings(tolerance=0))
    (key, used), (idle_key, idle) = known.find("chosen"), known.find("")
    assert key not in ("chosen", idle_key)
    do(used, used.start)
    for workspace in (used, idle):
        workspace.last_seen -= workspaces.PAUSE_AFTER_SECONDS
    known.tidy()
    assert known.find(key) == (key, used)
    assert used.result.status is mixbn.Status.PAUSED
    assert known.find(idle_key)[1] is not idle
    used.last_seen -= workspaces.FORGET_AFTER_SECONDS
    known.tidy()
    assert used.result.status is mixbn.Status.STOPPED
    assert known.find(key)[1] is not used


def test_an_abandoned_workspace_is_freed_with_its_data_and_run():
    known = workspaces.Workspaces()
    both = [known.find("")[1] for _ in range(2)]
    for workspace, action in zip(both, ("cancel", "start"), strict=True):
        do(workspace, getattr(workspace, action))
        Page(None).show_workspace("", workspace)
        workspace.last_seen -= workspaces.FORGET_AFTER_SECONDS
    held = [weakref.ref(each) for each in (both[0].data, workspace.result.problem)]
    del workspace, both
    known.tidy()
    wait_until(lambda: gc.collect() >= 0 and not any(each() for each in held))
