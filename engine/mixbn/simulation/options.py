"""What to simulate: the network, the design of the study and the flaws of a real diary."""

import param

from mixbn.options import Options


class Simulation(Options):
    """The true network, the study and the answers that `simulate` makes."""

    network: param.Selector[str] = param.Selector(
        objects=["raf", "random", "symptoms"],
        label="Network",
        doc="The true network: the RAF pathway (11 proteins, 20 edges), a random one, "
        "or a plausible network of 10 symptoms.",
    )
    copies = param.Integer(
        1, bounds=(1, 40), label="Copies", doc="Unconnected copies of the RAF pathway."
    )
    items = param.Integer(
        10, bounds=(2, 500), label="Items", doc="The number of items in a random network."
    )
    names = param.List(
        [],
        item_type=str,
        label="Item names",
        doc="A name for each item of a random network. They are numbered when left out.",
    )
    density = param.Number(
        None,
        bounds=(0, 1),
        step=0.01,
        label="Density",
        doc="The share of all pairs of items that a random network links. Empty: a fifth, but no "
        "more than four links an item.",
    )
    mode: param.Selector[str] = param.Selector(
        objects=["mixed", "static", "dynamic"],
        label="Kind of data",
        doc="Static data have same-time edges, dynamic data lagged edges, and mixed data both.",
    )
    weights: param.Selector[str] = param.Selector(
        objects=["auto", "strong", "moderate"],
        label="Weights",
        doc="Strong weights are the thesis's, 0.5 to 2 with either sign. Moderate ones are like "
        "a diary's. Auto is strong for the RAF pathway and moderate for a random network.",
    )
    self_loops = param.Boolean(
        True,
        label="Self-loops",
        doc="Each item predicts its own next value. Never with strong weights or static data.",
    )
    rows = param.Integer(
        200,
        bounds=(2, None),
        label="Rows",
        doc="Rows for each person, with no day or beep column. For a diary, give days instead.",
    )
    days = param.Integer(
        0, bounds=(0, None), label="Days", doc="Days in each person's diary; 0 for plain rows."
    )
    beeps = param.Integer(1, bounds=(1, None), label="Beeps", doc="Prompts on each day of a diary.")
    people = param.Integer(1, bounds=(1, None), label="People", doc="People in each group.")
    person_spread = param.Number(
        0.7,
        bounds=(0, 10),
        step=0.1,
        label="Spread of personal means",
        doc="How far people's means lie apart, in standard deviations of one person's answers.",
    )
    groups = param.Integer(
        1, bounds=(1, 50), label="Groups", doc="Groups of people, each with a network of its own."
    )
    group_difference = param.Number(
        0.1,
        bounds=(0, 1),
        step=0.05,
        label="Group difference",
        doc="The share of the shared network's edges that each group moves to other items. "
        "It is rounded to whole edges, so in a very small network the groups may be alike.",
    )
    missed = param.Number(
        0.0,
        bounds=(0, 0.9),
        step=0.05,
        label="Missed beeps",
        doc="The chance that a prompt goes unanswered, which leaves its row blank.",
    )
    likert = param.Integer(
        None,
        bounds=(2, 101),
        label="Likert points",
        doc="Round answers to a scale from 1 to this. They stay continuous when left out.",
    )
    seed = param.Integer(
        None,
        bounds=(0, None),
        label="Seed",
        doc="The same seed gives the same data. A fresh one is drawn and recorded when left out.",
    )

    @property
    def strong_weights(self) -> bool:
        return bool(self.weights == "strong" or (self.weights == "auto" and self.network == "raf"))

    @property
    def has_self_loops(self) -> bool:
        return bool(self.self_loops and self.mode != "static" and not self.strong_weights)

    @property
    def rows_per_person(self) -> int:
        return int(self.days * self.beeps or self.rows)

    def unused(self) -> dict[str, str]:
        """The options that have no effect beside the others, each with where it would have."""
        conditions = [
            (["copies"], self.network == "raf", "to the RAF pathway"),
            (["items", "names", "density"], self.network == "random", "to a random network"),
            (["weights"], self.network != "symptoms", "to the RAF pathway or a random network"),
            (["rows"], self.days == 0, "when no days are given"),
            (["beeps"], self.days > 0, "when days are given"),
            (["person_spread"], self.people * self.groups > 1, "to several people"),
            (["group_difference"], self.groups > 1, "to several groups"),
        ]
        return {name: where for names, used, where in conditions if not used for name in names}
