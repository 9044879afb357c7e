"""The balance of opinion: the share of positive documents less the share of negative ones."""

from collections.abc import Sequence
from typing import Literal, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from windvane.monitor.counting.sums import MILLION, SP_HISTOGRAM, SP_SUM, Figures, Rows, Standing

THIN = 10
"""With fewer scored documents than this, no balance is given."""
CLEAR = 2.5
"""A change of this many standard errors is unlikely to be chance."""
_STEADY = 20
_FARTHEST_NEIGHBOUR = 2


class Brief(msgspec.Struct):
    """The few figures that a list shows. `balance` runs from -1 to 1, and is null on thin data."""

    documents: int
    positive: int
    negative: int
    neutral: int
    balance: float | None
    mean_sp_score: float | None

    @classmethod
    def of(cls, row: Rows) -> Self:
        sums: list[int] = row.tolist()
        positive, negative, neutral = sums[: Standing.UNSCORED]
        reviews = sum(sums[SP_HISTOGRAM])
        stars = round(sums[SP_SUM] / reviews / MILLION, 3) if reviews >= THIN else None
        net = balance(positive, negative, neutral)
        return cls(sum(sums[: len(Standing)]), positive, negative, neutral, net, stars)


class Stars(msgspec.Struct):
    """The mean that authors gave; or, where most gave none, the mean SP score."""

    mean: float
    given: bool

    @classmethod
    def of(cls, figures: Figures) -> Self | None:
        rated, predicted = sum(figures.stars_histogram), sum(figures.sp_histogram)
        given = 2 * rated >= predicted
        count, mean = (rated, figures.mean_stars) if given else (predicted, figures.mean_sp_score)
        return cls(round(mean, 3), given) if mean and count >= THIN else None


def balance(positive: int, negative: int, neutral: int) -> float | None:
    """
    >>> balance(12, 6, 2), balance(3, 0, 0)
    (0.3, None)
    """
    count = positive + negative + neutral
    return round((positive - negative) / count, 4) if count >= THIN else None


def balance_of(figures: Figures) -> float | None:
    return balance(figures.positive, figures.negative, figures.neutral)


def moved(before: Brief | Figures | None, after: Brief | Figures) -> Literal["up", "down"] | None:
    """Which way the balance went, if by more than chance."""
    if before is None:
        return None
    errors = shift(*(np.array([f.positive, f.negative, f.neutral]) for f in (before, after)))
    return None if abs(errors) < CLEAR else "up" if errors > 0 else "down"


def scored(rows: Rows) -> NDArray[np.int64]:
    counts: NDArray[np.int64] = rows[..., : Standing.UNSCORED].sum(axis=-1)
    return counts


def net(rows: Rows) -> NDArray[np.int64]:
    return rows[..., Standing.POSITIVE] - rows[..., Standing.NEGATIVE]


def shift(before: Rows, after: Rows) -> NDArray[np.float64]:
    """The change of balance, row by row, in standard errors; 0 where either side is thin."""
    both = before + after
    early, late, count = (np.maximum(scored(rows), 1) for rows in (before, after, both))
    signed = (both[..., Standing.POSITIVE] + both[..., Standing.NEGATIVE]) / count
    variance = np.maximum(signed - (net(both) / count) ** 2, 0.05)
    change = net(after) / late - net(before) / early
    errors = change / np.sqrt(variance * (1 / early + 1 / late))
    return np.where(np.minimum(early, late) >= THIN, errors, 0.0)


def steadied(counts: Sequence[Sequence[int]]) -> list[tuple[float, float] | None]:
    """Each period's positive and negative shares, for a line that does not jump by chance.

    A thin period borrows what it lacks, and no more, from its neighbours. An empty one has none.

    >>> steadied([(500, 0, 0), (0, 15, 0), (0, 0, 0)])
    [(1.0, 0.0), (0.25, 0.75), None]
    """
    rows = np.array(counts, float).reshape(-1, Standing.UNSCORED)
    shares: list[tuple[float, float] | None] = []
    for n, own in enumerate(rows):
        pooled = own.copy()
        for reach in range(1, _FARTHEST_NEIGHBOUR + 1):
            if (lacking := _STEADY - pooled.sum()) > 0:
                near = rows[[m for m in (n - reach, n + reach) if 0 <= m < len(rows)]].sum(axis=0)
                pooled += near * min(lacking / max(near.sum(), 1), 1)
        positive, negative, _ = (pooled / max(pooled.sum(), 1)).round(4).tolist()
        shares.append((positive, negative) if own.any() and pooled.sum() >= THIN else None)
    return shares
