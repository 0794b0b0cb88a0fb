import threading

import mixbn
from mixbn_dashboard.forms import Form


def test_an_edit_during_a_redraw_is_passed_on_and_the_redraw_is_not():
    edits = []
    form = Form(mixbn.Settings.declared(), lambda **edit: edits.append(edit))
    mode, chains = form.add("mode"), form.add("chains")

    def click_meanwhile(_):
        user = threading.Thread(target=setattr, args=(mode, "value", "static"))
        user.start()
        user.join()

    chains.param.watch(click_meanwhile, "value")
    form.show({"mode": "mixed", "chains": 8})
    assert edits == [{"mode": "static"}]
