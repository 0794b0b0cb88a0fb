import threading

import mixbn
from mixbn_dashboard.components.forms import Form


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


def test_a_switch_that_can_be_left_to_the_data_has_three_choices():
    edits = []
    form = Form(mixbn.Settings.declared(), lambda **edit: edits.append(edit["time_of_day"]))
    widget = form.add("time_of_day")
    form.show({"time_of_day": False})
    assert widget.value == "never"
    for choice in ("always", "where found", "never"):
        widget.value = choice
    assert edits == [True, None, False]
