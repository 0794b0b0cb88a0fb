"""Lessons 2 to 5: how chains settle, close on the answer, get stuck and compare."""

import itertools
from typing import Any

import numpy as np

import mixbn
from mixbn_dashboard.look import CHAIN_COLOURS
from mixbn_dashboard.markup import Html, explained, fill
from mixbn_dashboard.views.learn.lesson import Lesson, Takeaway, Work
from mixbn_dashboard.views.learn.stage import Stage, arrow, card, cards, keys, network

_CLOSE: float = mixbn.Settings().tolerance
_CHAINS = keys((f"Chain {at + 1}", colour) for at, colour in enumerate(CHAIN_COLOURS[:4]))
_BURN_INS = np.arange(0, 1901, 25)
_LENGTHS = tuple(int(float(f"{steps:.2g}")) for steps in np.geomspace(200, 200_000, 49))
_MILLISECONDS = tuple(range(2, 101, 2))
_RUNNERS = {
    "structure": ("Structure", "structure-mcmc", "#b05fa8"),
    "order": ("Order", "order-mcmc", "#e07b00"),
    "auto": ("Default", "default-sampler", "#009e73"),
}
_RUNNER = '<b style="color: {}; font-size: 1em">{}</b>'
_TRIANGLES = [(0.5, 0), (0, 0.38), (1, 0.38), (0.5, 0.62), (0, 1), (1, 1)]


def _revealed(lesson: Lesson, draws: int) -> int:
    return draws * (lesson.frame + 1) // lesson.frames


class BurnInLesson(Lesson):
    key, control, frames = "burn_in", "slider", 20
    rows = (("trace trace", 1), ("scatter0 curves", 1))
    labels = tuple(f"{steps:,} steps" for steps in _BURN_INS)

    def work(self, seed: int) -> Work:
        return mixbn.teaching.burn_in, seed

    def position_at(self, step: float) -> int:
        return int(abs(_BURN_INS - step).argmin())

    def set_up(self, stage: Stage, outcome: mixbn.teaching.BurnIn) -> None:
        stage.name("trace", "[Traces](trace)", _CHAINS, ("Step", "Fit"))
        stage.name("scatter0", "Estimates", "each dot is an arrow")
        stage.name(
            "curves", "[Autocorrelation](autocorrelation)", "of the fit", ("Steps apart", "")
        )
        stage.scatters[0].set_edges(outcome.arrows.pairs)
        stage.scatters[0].set_axes("Exact probability", "Estimate", _CLOSE)
        stage.line.update(visible=True, location=float(_BURN_INS[self.position]))

    def draw(self, stage: Stage, outcome: mixbn.teaching.BurnIn) -> Takeaway:
        steps, burn_in = outcome.steps, int(_BURN_INS[self.position])
        first, end = int((steps <= burn_in).sum()), _revealed(self, len(steps))
        # Moving the line while it is being dragged would make it shudder.
        if self.position_at(stage.line.location) != self.position:
            stage.line.location = burn_in
        stage.trace.show(steps[:end], outcome.log_posteriors[:, :end], burn_in, until=steps[-1])
        stage.trace.figure.x_range.start = -steps[-1] / 100
        if end - first < 2:
            stage.scatters[0].clear()
            stage.curves.clear()
            return Takeaway("busy", "The chains are still in their burn-in.")
        stage.scatters[0].show(outcome.arrows.exact, outcome.estimates(first, end))
        fading = outcome.autocorrelation(first, end)
        stage.curves.show(steps[: fading.shape[1]] - steps[0], fading, 0, limits=(-0.4, 1.05))
        error, with_all = outcome.mean_error(first, end), outcome.mean_error(0, end)
        apart = outcome.thinning(first, end)
        thinning = f" Draws {apart} steps apart are nearly independent." if apart else ""
        if not burn_in:
            words = f"With no burn-in, the estimates are {error:.3f} off on average."
            return Takeaway("warning", words + thinning)
        change = "falls" if error < with_all else "rises"
        words = f"The average error {change} from {with_all:.3f} to {error:.3f}."
        if burn_in > 0.75 * steps[-1]:
            return Takeaway(
                "warning", f"{words} Few draws are left, so luck now plays a large part."
            )
        return Takeaway("good" if error < 0.6 * with_all else "warning", words + thinning)


class ClosingLesson(Lesson):
    key, control, frames = "closing", "timeline", len(_LENGTHS)
    rows = (("scatter0 scatter1", 1),)
    labels = tuple(f"{steps:,}" for steps in _LENGTHS)

    def work(self, seed: int) -> Work:
        return mixbn.teaching.closing, seed, _LENGTHS

    def set_up(self, stage: Stage, outcome: mixbn.teaching.Closing) -> None:
        stage.name("scatter0", "Chain against chain", "what we can see")
        stage.name("scatter1", "Against the truth", "all four chains")
        # As on the Convergence tab: two single chains stray further than all four together.
        stage.scatters[0].set_axes("Chain 1", "Chain 2", _CLOSE * 8**0.5)
        stage.scatters[1].set_axes("Exact posterior", "Estimate", _CLOSE)
        for scatter in stage.scatters[:2]:
            scatter.set_edges(outcome.arrows.pairs)

    def draw(self, stage: Stage, outcome: mixbn.teaching.Closing) -> Takeaway:
        chains = outcome.estimates[self.frame]
        stage.scatters[0].show(chains[0], chains[1])
        stage.scatters[1].show(outcome.arrows.exact, chains.mean(axis=0))
        gap, error = abs(chains[0] - chains[1]).max(), outcome.arrows.error(chains.mean(axis=0))
        return Takeaway(
            "good" if error <= _CLOSE else "busy",
            f"After {self.labels[self.frame]} steps the two chains differ by up to {gap:.2f}, and "
            f"every estimate is within {error:.2f} of the exact answer.",
        )


class FlatTracesLesson(Lesson):
    key, control, frames = "modes", "buttons", 25
    rows = (("trace", 2), ("lower", 3))
    labels = ("Structure MCMC", "With tempering")

    def work(self, seed: int) -> Work:
        return mixbn.teaching.modes, seed, bool(self.position)

    def set_up(self, stage: Stage, outcome: Any) -> None:
        note = "of the default sampler, tempered" if self.position else "of structure MCMC"
        stage.name("trace", "[Traces](trace)", note, ("Steps after the burn-in", "Fit"))

    def draw(self, stage: Stage, outcome: mixbn.teaching.Modes) -> Takeaway:
        steps, fits = outcome.steps, outcome.log_posteriors
        end, limits = _revealed(self, len(steps)), (fits.min() - 3, fits.max() + 3)
        stage.trace.show(steps[:end], fits[:, :end], 0, until=steps[-1], limits=limits)
        each = enumerate(outcome.links(end))
        stage.lower.display(cards(*(_chain(stage, outcome, *chain) for chain in each)))
        gap, r_hat = outcome.gap(end), f"[R-hat](r-hat) is {outcome.r_hat(end):.2f}"
        if gap > 0.5:
            words = f"{r_hat}, yet the chains differ by {gap:.2f} on a link's probability."
            return Takeaway("failed", f"{words} Judge the links, not just the traces.")
        words = f"{r_hat}, and the chains differ by at most {gap:.2f} on a link."
        return Takeaway("good" if gap < 0.2 else "busy", f"{words} They share the same doubt.")


def _chain(stage: Stage, modes: mixbn.teaching.Modes, chain: int, chances: Any) -> Html:
    colour, name = CHAIN_COLOURS[chain], f"Chain {chain + 1}"
    links = [
        arrow(one, other, colour, weight=0.7 * chance)._replace(
            directed=False, label=f"{chance:.2f}".removeprefix("0")[:3]
        )
        for one, other in itertools.combinations(range(len(chances)), 2)
        if (chance := chances[one, other]) > 0.2
    ]
    picture = network(name, modes.items, _TRIANGLES, links, (205, 300), stage.type_pixels)
    return card(keys([(name, colour)]), "", picture)


class RaceLesson(Lesson):
    key, control, frames = "race", "timeline", len(_MILLISECONDS)
    rows = (("scatter0 scatter1 scatter2", 3), ("curves curves curves", 2))
    labels = tuple(f"{time} ms each" for time in _MILLISECONDS)

    def work(self, seed: int) -> Work:
        return mixbn.teaching.race, seed, tuple(time / 1000 for time in _MILLISECONDS)

    def set_up(self, stage: Stage, outcome: mixbn.teaching.Race) -> None:
        runners = keys((name, colour) for name, _, colour in _RUNNERS.values())
        stage.name("curves", "Largest error", runners, ("Milliseconds of processor time", ""))
        for scatter, (_, _, colour) in zip(stage.scatters, _RUNNERS.values(), strict=True):
            scatter.set_edges(outcome.arrows.pairs)
            scatter.set_axes("Exact probability", "Estimate", _CLOSE)
            scatter.paint(colour)

    def draw(self, stage: Stage, outcome: mixbn.teaching.Race) -> Takeaway:
        frame, arrows = self.frame, outcome.arrows
        for at, (sampler, (name, term, colour)) in enumerate(_RUNNERS.items()):
            estimates, steps = outcome.estimates[sampler][frame], outcome.steps[sampler][frame]
            title = fill(_RUNNER, colour, explained(f"[{name}]({term})"))
            stage.name(f"scatter{at}", title, f"{steps:,} steps")
            waiting = "Warming up" * bool(np.isnan(estimates).any())
            stage.scatters[at].show(arrows.exact, estimates, waiting)
        errors = np.array([arrows.error(outcome.estimates[name][: frame + 1]) for name in _RUNNERS])
        names, _, colours = zip(*_RUNNERS.values(), strict=True)
        times, until = np.array(_MILLISECONDS[: frame + 1]), _MILLISECONDS[-1]
        stage.curves.show(times, errors, 0, until=until, limits=(0, 0.6), colours=colours)
        if np.isnan(now := errors[:, -1]).any():
            return Takeaway("busy", "Building tables and warming up count against the clock too.")
        standings = ", ".join(f"{names[at].lower()} {now[at]:.2f}" for at in now.argsort())
        words = f"Largest error after {times[-1]} ms: {standings}."
        if frame < self.frames - 1:
            return Takeaway("busy", words)
        return Takeaway("good", f"{words} More time cures noise, but not order MCMC's bias.")


LESSONS = BurnInLesson, ClosingLesson, FlatTracesLesson, RaceLesson
