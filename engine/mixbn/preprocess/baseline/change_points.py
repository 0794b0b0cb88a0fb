"""Where the level of each series changes: the best partitions, by dynamic programming."""

import numpy as np

from mixbn.arrays import Floats, Ints

SHORTEST_SEGMENT = 3
ROWS_A_CHANGE = 9
_MOST_CHANGES = 16
_FINEST_GRID, _COARSEST_GRID = 240, 20
_MOST_SEGMENTS = 600_000
"""Of all series together. Beyond that, the places to cut are thinned."""


class Partitions:
    """For each number of changes, the partition of each series with the least sum of squares."""

    def __init__(self, values: Floats, starts: Ints) -> None:
        self.starts, self.sizes = starts, np.diff(starts, append=len(values))
        self.sums = cumulative(values)

    def best(self) -> list[Ints]:
        """For 1, 2, ... changes, [series, bound]: the first row of each segment, and then the end.

        A series that is too short for so many changes has empty segments.
        """
        cells = np.clip(np.sqrt(_MOST_SEGMENTS / len(self.sizes)), _COARSEST_GRID, _FINEST_GRID)
        shares = np.linspace(0, 1, min(int(cells), self.sizes.max()) + 1)
        grid = self.starts[:, None] + np.round(np.outer(self.sizes, shares)).astype(np.int64)
        explained, series = self._explained(grid), np.arange(len(grid))
        total, earlier, found = explained[:, :, 0], [], []
        for changes in range(1, min(self.sizes.max() // ROWS_A_CHANGE, _MOST_CHANGES) + 1):
            extended = explained + total[:, None, :]
            earlier.append(extended.argmax(axis=2))
            total = np.take_along_axis(extended, earlier[-1][..., None], axis=2)[..., 0]
            path = [np.full(len(grid), len(shares) - 1)]
            for step in reversed(earlier):
                path.append(step[series, path[-1]])
            places = np.column_stack([np.zeros_like(series), *reversed(path)])
            possible = np.isfinite(total[:, -1]) & (self.sizes >= changes * ROWS_A_CHANGE)
            places[~possible, 1:] = len(shares) - 1
            found.append(np.take_along_axis(grid, places, axis=1))
        return found

    def refined(self, bounds: Ints) -> Ints:
        """One series' changes, each moved to the best row between its neighbours."""
        bounds, sums = bounds.copy(), self.sums
        for at in range(1, len(bounds) - 1):
            start, end = bounds[at - 1], bounds[at + 1]
            cuts = np.arange(start + SHORTEST_SEGMENT, end - SHORTEST_SEGMENT + 1)
            before = np.sum((sums[cuts] - sums[start]) ** 2, axis=1) / (cuts - start)
            after = np.sum((sums[end] - sums[cuts]) ** 2, axis=1) / (end - cuts)
            bounds[at] = cuts[np.argmax(before + after)]
        return bounds[1:-1]

    def _explained(self, grid: Ints) -> Floats:
        """[series, end, start]: the sum of squares that a segment's means take away."""
        sums = self.sums[grid] - self.sums[grid[:, :1]]
        products = sums @ sums.transpose(0, 2, 1)
        squares = products.diagonal(axis1=1, axis2=2)
        lengths = grid[:, :, None] - grid[:, None, :]
        explained = (squares[:, :, None] + squares[:, None, :] - 2 * products) / lengths.clip(1)
        return np.where(lengths >= SHORTEST_SEGMENT, explained, -np.inf)


def cumulative(values: Floats) -> Floats:
    """The sums of the rows before each row, and then of all."""
    sums = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(values, axis=0, out=sums[1:])
    return sums
