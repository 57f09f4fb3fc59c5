from dataclasses import replace

import numpy as np

from approxlab.runtime import journal
from approxlab.runtime.ledger import entry
from approxlab.runtime.store import Record, Store
from approxlab.training.spec import Request, resolve
from tests.local import TASKS


def test_checkpoints_stay_within_their_budget_and_spread_over_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "BUDGET", 50_000)
    store = Store(tmp_path)
    record = Record("id", "", *resolve(TASKS, Request()), 0)
    store.write([entry("sessions", "id", "owner")])
    store.add(record)
    store.add_checkpoint("id", record.snapshot)
    past = journal.Journal(store, record)
    for epoch in range(1, 3000):
        past.append(np.full((1, 2), epoch), replace(record.snapshot, epoch=epoch, seconds=epoch))
        if epoch % 7 == 0:
            past.write()
            past.written()
    kept = sorted({past.checkpoint(epoch).epoch for epoch in range(3000)})
    assert kept[0] == 0
    assert 25_000 <= len(kept) * record.snapshot.nbytes <= 50_000
    assert np.diff([*kept, 3000]).max() < 1.1 * 3000 / len(kept)
    assert past.errors(5, 2998)[:, 0].tolist() == list(range(5, 2999))
    store.close()
