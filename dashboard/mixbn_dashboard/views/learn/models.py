"""Lessons 6 to 8: what the model, the graph and the amount of data allow one to know."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import mixbn
from mixbn_dashboard.figures.network import Link
from mixbn_dashboard.look import BLUE, GREY, ORANGE, RED, counted
from mixbn_dashboard.markup import Html, div, fill, joined
from mixbn_dashboard.views.learn.lesson import Lesson, Takeaway, Work
from mixbn_dashboard.views.learn.stage import Stage, arrow, card, cards, keys, network

_HEXAGON = [(0.5, 0.06), (0.94, 0.3), (0.94, 0.7), (0.5, 0.94), (0.06, 0.7), (0.06, 0.3)]
_MODELS = {
    "Static": ("static", True),
    "Dynamic": ("dynamic", True),
    "Mixed, no self-loops": ("mixed", False),
    "Mixed": ("mixed", True),
}
_DAYS = (4, 5, 7, 10, 14, 21, 28, 42, 60, 90, 120)
_EVIDENCE = {"present": f"{BLUE}aa", "undecided": f"{ORANGE}99", "absent": f"{GREY}55"}
_NODES = ("Tired", "Worried", "Sad")
_SKETCH_NAMES = (*_NODES, *(f"{name}, t−1" for name in _NODES))
_SKETCH_PLACES = [(0, 1), (0.5, 0.52), (1, 1), (0, 0.14), (0.5, 0), (1, 0.14)]
_PAIRS = [*itertools.combinations(range(3), 2), *((3 + node, node) for node in range(3))]
_SKETCHES = {
    "A chain": {(0, 1), (1, 2)},
    "Two parents": {(0, 1), (2, 1)},
    "A triangle": {(0, 1), (1, 2), (0, 2)},
    "A lagged parent": {(0, 1), (1, 2), (3, 0)},
}


def _patient(
    stage: Stage, fitted: mixbn.teaching.Fitted, title: str, rows: Iterable[Mapping[Any, Any]]
) -> Html:
    """Each row has from, to, lag and colour, and may have directed and faint."""
    items = fitted.result.items
    links = [
        arrow(items.index(row["from"]), items.index(row["to"]), row["colour"], row["lag"])._replace(
            weight=0.1 if row.get("faint") else 0.45,
            certain=not row.get("faint"),
            directed=row.get("directed", True) and not row.get("faint"),
            tip=f"{row['from']} → {row['to']}, {'next prompt' if row['lag'] else 'same time'}",
        )
        for row in rows
    ]
    return network(title, items, _HEXAGON, links, (400, 440), stage.type_pixels)


class ModelLesson(Lesson):
    key, control = "model", "buttons"
    rows = (("upper", 1),)
    labels = tuple(_MODELS)

    def work(self, seed: int) -> Work:
        return mixbn.teaching.fit_mode, seed, *_MODELS[self.labels[self.position]]

    def draw(self, stage: Stage, outcome: mixbn.teaching.Fitted) -> Takeaway:
        name, found = self.labels[self.position], outcome.found
        truth = outcome.truth.assign(colour=BLUE).to_dict("records")
        fitted = found.assign(colour=found["real"].map({True: BLUE, False: RED})).to_dict("records")
        true = _patient(stage, outcome, "The true network", truth)
        own = _patient(stage, outcome, "The fitted network", fitted)
        dashed = div("keys", Html('<span class="key">Dashed: to the next prompt</span>'))
        colours = div("keys", keys([("A real link", BLUE), ("Invented", RED)]))
        left = card("The truth", "it made the data", true, dashed)
        right = card(name, "links judged [present](evidence)", own, colours)
        stage.upper.display(cards(left, right))
        invented, real = outcome.invented, len(outcome.truth)
        words = f"This model finds {real - outcome.missed} of the {real} real links, and invents "
        if not invented:
            return Takeaway("good", f"{words}none.")
        surest = found.loc[~found["real"], "probability"].max()
        return Takeaway("failed", f"{words}{invented}, with a probability of up to {surest:.2f}.")


class ArrowsLesson(Lesson):
    key, control, has_data = "arrows", "buttons", False
    rows = (("upper", 5), ("lower", 2))
    labels = tuple(_SKETCHES)

    def __init__(self) -> None:
        super().__init__()
        self.move(self.position)

    def move(self, position: int) -> None:
        super().move(position)
        self._sketch = mixbn.teaching.Sketch(3, frozenset(_SKETCHES[self.labels[position]]))

    def edit(self, key: str) -> None:
        self._sketch, self.position = self._sketch.cycled(*_PAIRS[int(key)]), -1

    def work(self, seed: int) -> Work:
        return mixbn.teaching.Sketch.equivalents, self._sketch

    def draw(self, stage: Stage, outcome: list[mixbn.teaching.Sketch]) -> Takeaway:
        sketch, font = outcome[0], stage.type_pixels
        free = sketch.reversible()
        known = [
            _edge(pair, ORANGE)._replace(directed=False) if pair in free else _edge(pair, BLUE)
            for pair in sorted(sketch.arrows)
        ]
        editable = [_editable(sketch, at) for at in range(len(_PAIRS))]
        own, pattern = (
            network(title, _SKETCH_NAMES, _SKETCH_PLACES, links, (400, 310), font + 1)
            for title, links in (("Your network", editable), ("Its CPDAG", known))
        )
        left = card("Your network", "t−1 is the prompt before", own)
        right = card("Its [CPDAG](cpdag)", "what data could tell", pattern)
        stage.upper.display(cards(left, right))
        title, twins = counted(len(outcome), "equivalent network"), map(_twin, outcome)
        about = "no data can choose among them" if free else "yours alone"
        stage.lower.display(cards(card(title, about, div("twins", *twins))))
        same_time = sum(source < sketch.nodes for source, _ in sketch.arrows)
        if not same_time:
            return Takeaway("busy", "There is no same-time link. Click a faint line to add one.")
        words = f"Data can give the direction of {same_time - len(free)} of the "
        return Takeaway(
            "warning" if free else "good",
            f"{words}{counted(same_time, 'same-time link')}."
            + " The orange ones could point either way." * bool(free),
        )


def _edge(pair: tuple[int, int], colour: str) -> Link:
    return arrow(*pair, colour, lag=int(pair[0] >= len(_NODES)), weight=0.5)


def _editable(sketch: mixbn.teaching.Sketch, at: int) -> Link:
    pair = _PAIRS[at]
    link = _edge(pair, GREY)._replace(directed=False, certain=False, weight=0.15)
    for present in sketch.arrows & {pair, pair[::-1]}:
        link = _edge(present, BLUE)
    return link._replace(key=f"edit={at}", tip=" and ".join(_SKETCH_NAMES[end] for end in pair))


def _twin(sketch: mixbn.teaching.Sketch) -> Html:
    links = [arrow(*pair, BLUE, weight=0.25) for pair in sketch.arrows if pair[0] < sketch.nodes]
    initials, places = [name[0] for name in _NODES], [(0, 1), (0.5, 0), (1, 1)]
    return network("An equivalent network", initials, places, links, (125, 105), 15)


class DaysLesson(Lesson):
    key, control, first_position = "days", "slider", 2
    rows = (("upper scatter0", 3), ("upper lower", 1))
    labels = tuple(f"{days} days" for days in _DAYS)

    def work(self, seed: int) -> Work:
        return mixbn.teaching.fit_days, seed, _DAYS[self.position]

    def draw(self, stage: Stage, outcome: mixbn.teaching.Fitted) -> Takeaway:
        result, links = outcome.result, outcome.links
        shown = links[links["evidence"] != "absent"]
        faint = shown["evidence"] == "undecided"
        rows = shown.assign(faint=faint, colour=faint.map({True: ORANGE, False: BLUE}))
        picture = _patient(stage, outcome, "The fitted network", rows.to_dict("records"))
        stage.upper.display(cards(card("The network", "faint links are undecided", picture)))

        verdict = "Converged" if result.converged else "Not converged"
        stage.name("scatter0", f"[{verdict}](convergence)", "the chains' agreement")
        stage.scatters[0].set_edges(result.pairs)
        stage.scatters[0].set_axes("Chain 1", "Chain 2", result.settings.tolerance * 8**0.5)
        stage.scatters[0].show(*result.chain_scores[:2])

        counts = {word: outcome.count(word) for word in _EVIDENCE}
        bar = joined(
            fill('<b style="flex: {0}; background: {1}">{0}</b>', count, _EVIDENCE[word])
            for word, count in counts.items()
            if count
        )
        key = div("keys", keys((word.title(), colour) for word, colour in _EVIDENCE.items()))
        title = "[Evidence](evidence)", f"on {len(links)} possible links"
        stage.lower.display(cards(card(*title, div("shares", bar), key)))
        real = len(outcome.truth)
        return Takeaway(
            "warning" if counts["undecided"] > len(links) / 4 else "good",
            f"{verdict}. With {self.labels[self.position]}, {counts['undecided']} of {len(links)} "
            f"possible links are undecided, and {real - outcome.missed} of the {real} real ones "
            "are found.",
        )


LESSONS = ModelLesson, ArrowsLesson, DaysLesson
