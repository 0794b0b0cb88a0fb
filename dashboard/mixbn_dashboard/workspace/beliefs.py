"""Prior knowledge as the page needs it: checked before a run, and laid out as matrices."""

from collections.abc import Sequence

import numpy as np

import mixbn
from mixbn_dashboard.arrays import Floats

Edge = tuple[str, str, int]
"""From, to and lag."""
WORDS = ("none", "required", "likely", "unlikely", "forbidden")


def contradiction(data: mixbn.Diary, settings: mixbn.Settings) -> str:
    """Why no network can hold this knowledge, in the engine's words. Empty if one can."""
    if not settings.knowledge:
        return ""
    try:
        mixbn.check(data, settings.in_effect(), sampler=settings.param.sampler.default)
    except mixbn.InputError as error:
        return str(error) if error.option == "knowledge" else ""
    return ""


def nearest_word(belief: str | float) -> str:
    chance = float(mixbn.BELIEFS.get(str(belief).strip().lower(), belief))
    return {1.0: "required", 0.0: "forbidden"}.get(
        chance, "likely" if chance >= 0.5 else "unlikely"
    )


def matrices(
    items: Sequence[str],
    settings: mixbn.Settings,
    covariates: Sequence[str] = (),
    regulators: Sequence[str] = (),
) -> list[Floats]:
    """For each lag, [from, to] positions in WORDS, and NaN where the network has no such edge."""
    place = {item: at for at, item in enumerate(items)}
    codes = np.zeros((2, len(items), len(items)))
    for source, target, lag, belief in settings.knowledge:
        if source in place and target in place:
            codes[int(lag), place[source], place[target]] = WORDS.index(nearest_word(belief))
    is_covariate = np.isin(list(items), list(covariates))
    codes[:, :, is_covariate] = codes[1, is_covariate] = np.nan
    if regulators:
        codes[1, ~np.isin(list(items), list(regulators))] = np.nan
    for lag, matrix in enumerate(codes):
        if not (lag and settings.self_loops):
            np.fill_diagonal(matrix, np.nan)
        if not mixbn.MODES[settings.mode][lag]:
            matrix[~is_covariate] = np.nan
    return list(codes)
