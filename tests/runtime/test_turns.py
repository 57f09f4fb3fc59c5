import asyncio

from approxlab.runtime import turns


async def visit(queue, client, order, until=None):
    turns.CLIENT.set(client)
    async with queue.taken():
        order.append(client)
        await (until.wait() if until else asyncio.sleep(0))


def test_clients_get_equal_time_however_long_their_turns(monkeypatch):
    clock = [0]
    monkeypatch.setattr(turns, "monotonic", lambda: clock[0])

    async def work(queue, client, seconds, order):
        turns.CLIENT.set(client)
        async with queue.taken():
            order.append(client)
            await asyncio.sleep(0)
            clock[0] += seconds

    async def run():
        queue, order = turns.Turns(1, each=1), []
        asked = [("a", 3.5)] * 3 + [("b", 1)] * 8
        await asyncio.gather(*(work(queue, *each, order) for each in asked))
        return "".join(order)

    assert asyncio.run(run()) == "abbbbabbbab"


def test_a_turn_that_is_cancelled_at_any_point_frees_its_place():
    async def run(steps):
        queue, order = turns.Turns(1, each=1), []
        first, second = (asyncio.create_task(visit(queue, client, order)) for client in "ab")
        for _ in range(steps):
            await asyncio.sleep(0)
        second.cancel()
        await asyncio.wait([first, second])
        await asyncio.wait_for(visit(queue, "b", order), 10)
        return order[-1]

    assert [asyncio.run(run(steps)) for steps in range(6)] == ["b"] * 6


def test_long_turns_make_way_but_only_so_many(monkeypatch):
    monkeypatch.setattr(turns, "LONG", 0)

    async def run():
        queue, order, over = turns.Turns(1, each=1, lingering=1), [], asyncio.Event()
        for _ in range(2):  # the second time shows that the places came back
            over.clear()
            visits = asyncio.gather(*(visit(queue, client, order, over) for client in "abc"))
            for _ in range(20):
                await asyncio.sleep(0)
            order.append("|")
            over.set()
            await visits
        return "".join(order)

    assert [len(part) for part in asyncio.run(run()).split("|")] == [2, 1 + 2, 1]
