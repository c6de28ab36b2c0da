"""Both stores let the same follow-ups commit, among all else that the differential test does."""

import pytest

from postroom.storage.opening import open_database
from postroom.storage.rows import Chain, Finish, FollowUp, Unit
from tests.storage.test_differential import Scenario, Store, plan, query

# A commit that PostgreSQL refuses has used up seqs.
REWIND = query(
    "SELECT setval(pg_get_serial_sequence('postroom.messages', 'seq'), max(seq)) FROM postroom.messages"
)


class FollowingScenario(Scenario):
    def __init__(self, seed):
        super().__init__(seed, with_runs=False)
        self.cases = {"followed", "noted", "unrouted", "contended", "parked", "dead"}

    async def finish(self):
        worker = self.chance.choice(list(self.claims))
        if self.chance.random() < 0.5:
            await self.poll(worker)
        await self.compare()
        for _ in range(2):
            if heads := self.claims[worker][: self.chance.randint(1, 2)]:
                await self.follow(worker, heads)
        await super().finish()

    def chain(self, worker, claim):
        messages = [self.message()._replace(delay=None) for _ in range(self.chance.randint(1, 3))]
        routes = [(each, route) for each in messages for route in plan(each.as_stored(0))]
        ran = routes[-1:] if self.chance.random() < 0.3 else routes
        follow_ups = [
            FollowUp(each.id, each.name, r.subscriber, r.handler, r.keys, "1", bool(r.keys), claim.delivery)
            for each, r in ran
        ]
        return messages, Finish(claim.delivery, worker, claim.ticket, "done", 1), follow_ups

    async def follow(self, worker, heads):
        chains = [self.chain(worker, claim) for claim in heads]

        def units(store):
            poll = store.states[worker]
            return [
                Unit(messages, finish=finish, chain=Chain(ran, poll, (), [each.id for each in messages]))
                for messages, finish, ran in chains
            ]

        before = await self.both(lambda store: store.read("outcomes"))
        verdict = await self.both(lambda store: store.commit(units(store)))
        after = await self.both(lambda store: store.read("outcomes"))
        if verdict:
            assert after == before
            self.seen.add(verdict[0])
            await self.stores[1].database.execute(REWIND)
            return
        assert len(after) - len(before) == sum(1 + len(ran) for *_, ran in chains)
        del self.claims[worker][: len(heads)]
        self.seen.add("noted" if await self.both(lambda store: store.read("routed_ahead")) else "followed")
        await self.compare("log", "routing_cursors", "lost_places")


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.long) for n in range(2, 8))])
async def test_both_stores_refuse_and_record_the_same_follow_ups(sqlite_url, postgres_url, seed):
    scenario = FollowingScenario(seed)
    async with (
        open_database(sqlite_url, lambda: scenario.now) as sqlite,
        open_database(postgres_url, lambda: scenario.now) as postgres,
    ):
        scenario.stores = [Store(sqlite), Store(postgres)]
        await scenario.run()
        ended = [(each["seq"], each["handler"]) for each in await scenario.stores[0].read("outcomes")]
    assert scenario.seen >= scenario.cases
    assert len(set(ended)) == len(ended)
    assert not {(each["seq"], each["handler"]) for each in scenario.deliveries.values()} & set(ended)
