"""Reading a run's past. A long history comes in pieces, to keep the server responsive and small."""

import asyncio
from collections.abc import AsyncIterator

import numpy as np

from approxlab.arrays import Array, Indices
from approxlab.runtime import jobs
from approxlab.runtime.live import Live
from approxlab.runtime.pool import Pool
from approxlab.runtime.refusals import Conflict
from approxlab.training import thinning

PIECE_VALUES = 100_000

Piece = tuple[Indices, Array]  # epochs, and their errors a row each


async def weights(live: Live, pool: Pool, epoch: int | None) -> tuple[int, Array]:
    """An epoch, the newest by default, and its weights.

    The last past one is remembered, as every prediction after early stopping needs the same.
    """
    record, journal = live.record, live.journal
    if epoch is None or epoch == record.snapshot.epoch:
        return record.snapshot.epoch, live.picture(record).weights
    if journal.recalled is None or journal.recalled[0] != epoch:
        journal.recalled = epoch, await pool.run(jobs.weights, live.moment(epoch))
    return journal.recalled


async def pieces(live: Live, last: int, run: int) -> AsyncIterator[Piece]:
    size = max(1, PIECE_VALUES // live.record.snapshot.errors.size)
    for first in range(0, last + 1, size):
        if live.deleted or live.record.run != run:
            raise Conflict("The session was restarted or deleted while its history was being read.")
        end = min(first + size - 1, last)
        yield np.arange(first, end + 1), live.journal.errors(first, end)
        await asyncio.sleep(0)


async def thinned(live: Live, points: int) -> Piece:
    """At most this many epochs: both ends, and the highest and lowest error of each stretch."""
    last, outputs = live.record.snapshot.epoch, live.record.setup.shape.outputs
    stretches = (points - 2) // 2

    def extremes(epochs: Indices, errors: Array) -> Piece:
        keep = (epochs == 0) | (epochs == last) | (last < points)
        total, stretch = errors[:, :outputs].sum(axis=1), epochs * stretches // (last + 1)
        keep |= thinning.extremes(total, stretch, points - 2)
        return epochs[keep], errors[keep]

    # A stretch can span two pieces, so the survivors go through once more.
    parts = [extremes(*piece) async for piece in pieces(live, last, live.record.run)]
    return extremes(np.concatenate([p[0] for p in parts]), np.concatenate([p[1] for p in parts]))
