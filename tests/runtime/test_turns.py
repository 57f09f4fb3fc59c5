import asyncio

from approxlab.runtime import turns


async def visit(queue, client, order, until=None):
    turns.CLIENT.set(client)
    async with queue.taken():
        order.append(client)
        await (until.wait() if until else asyncio.sleep(0))


def test_a_client_who_asks_for_much_alternates_with_the_others():
    async def run():
        queue, order = turns.Turns(1, each=1), []
        await asyncio.gather(*(visit(queue, client, order) for client in "aaaabbc"))
        return "".join(order)

    assert asyncio.run(run()) == "abcabaa"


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

    assert asyncio.run(run()) == "ab|cab|c"
