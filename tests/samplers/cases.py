"""The settings under which each of the thesis's samplers, and the exact method, is checked."""

import pytest

from tests.samplers.test_auto import KNOWLEDGE, MODES

_CASES = [
    *(
        {"mode": mode, "self_loops": self_loops, "prior": prior, "fan_in": fan_in}
        for mode, self_loops in MODES
        for prior, fan_in in [("sparse", None), ("uniform", None), ("sparse", 1), ("uniform", 2)]
    ),
    {"knowledge": KNOWLEDGE},
    {"knowledge": KNOWLEDGE, "fan_in": 2, "prior": "uniform"},
    {"knowledge": KNOWLEDGE[:3], "mode": "static", "fan_in": 1},
    {"knowledge": KNOWLEDGE[3:], "mode": "dynamic", "fan_in": 2},
]

every_case = pytest.mark.parametrize(
    "settings",
    _CASES,
    ids=lambda case: "-".join(k if k == "knowledge" else str(v) for k, v in case.items()),
)
