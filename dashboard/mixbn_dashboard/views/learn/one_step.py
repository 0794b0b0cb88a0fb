"""Lesson 1: one Metropolis-Hastings step, with all its arithmetic."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import mixbn
from mixbn_dashboard.look import BLUE, GREEN, ORANGE, counted
from mixbn_dashboard.markup import Html, explained, fill
from mixbn_dashboard.views.learn.lesson import Lesson, Takeaway, Work
from mixbn_dashboard.views.learn.stage import Stage, arrow, card, cards, network

_SPEEDS = (0.3, 0.5, 1, 2, 5, 10, 30)
_SQUARE = [(0, 0), (1, 0), (0, 1), (1, 1)]
_LEDGER = """<div class="ledger">
<div>{}</div><span>{} now, {} proposed</span><b>× {}</b>
<div>{}</div><span>{} moves out ÷ {} back</span><b>× {}</b>
<div>Chance to accept</div><span>their product, at most 1</span><b>{}</b>
<div>Random draw</div>
<div class="gauge"><div style="width: {}%"></div><i style="left: {}%"></i></div><b>{}</b>
<div class="outcome {}">{}</div></div>"""


class OneStepLesson(Lesson):
    key, control, stepwise = "step", "slider", True
    rows = (("upper " * 5, 1), ("lower " * 3 + "trace " * 2, 1))
    labels = tuple(f"{speed:g} a second" for speed in _SPEEDS)
    first_position, frames = 1, mixbn.teaching.STEPS

    @property
    def frames_a_second(self) -> float:
        return _SPEEDS[self.position]

    def work(self, seed: int) -> Work:
        return mixbn.teaching.walk, seed

    def set_up(self, stage: Stage, outcome: Any) -> None:
        stage.name("trace", "[Trace](trace)", "the walk so far", ("Step", "Score"))

    def draw(self, stage: Stage, outcome: mixbn.teaching.Walk) -> Takeaway:
        made = outcome.steps[: self.frame + 1]
        stage.upper.display(_before_and_after(made[-1], outcome.items, stage.type_pixels))
        stage.lower.display(cards(card(f"Step {len(made)}", "", _ledger(made[-1]))))
        scores = np.array([[made[0].scores[0], *(step.scores[step.accepted] for step in made)]])
        stage.trace.show(np.arange(len(made) + 1), scores, 0, until=20, limits=_limits(outcome))
        accepted = [step for step in made if step.accepted]
        worse = sum(step.posterior_ratio < 1 - 1e-9 for step in accepted)
        return Takeaway(
            "busy",
            f"{len(accepted)} of {counted(len(made), 'proposal')} accepted, {worse} of them for a "
            "worse network. After a rejection, the same network counts again.",
        )


def _limits(walk: mixbn.teaching.Walk) -> tuple[float, float]:
    visited = [step.scores[0] for step in walk.steps]
    return min(visited) - 2, max(visited) + 2


def _before_and_after(step: mixbn.teaching.Step, items: Sequence[str], font: int) -> Html:
    action, source, target = step.move
    drawn = []
    for title, note, graph, other, is_kept in (
        ("Now", "on simulated data", step.graph, step.proposed, not step.accepted),
        ("Proposed", f"{action} {items[source]} → {items[target]}", step.proposed, step.graph,
         step.accepted),
    ):  # fmt: skip
        links = [
            arrow(one, two, BLUE) if other[one, two] else arrow(one, two, ORANGE, weight=0.7)
            for one, two in np.argwhere(graph).tolist()
        ]
        picture = network(title, items, _SQUARE, links, (340, 195), font + 1)
        drawn.append(card(title, note, picture, outline=GREEN * is_kept))
    return cards(*drawn)


def _ledger(step: mixbn.teaching.Step) -> Html:
    ratio = step.posterior_ratio
    verdict = "Accepted: the draw is below" if step.accepted else "Rejected: the draw is above"
    return fill(
        _LEDGER,
        explained("[Scores](log-posterior)"),
        *(f"{score:.1f}".replace("-", "−") for score in step.scores),
        f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.2f}" if ratio >= 0.01 else f"{ratio:.0e}",
        explained("[Hastings ratio](hastings)"),
        *step.neighbours,
        f"{step.hastings_ratio:.2f}",
        f"{step.chance:.2f}",
        *(f"{100 * share:.1f}" for share in (step.chance, step.draw)),
        f"{step.draw:.2f}",
        "good" if step.accepted else "failed",
        f"{verdict} the chance",
    )
