import fc from "fast-check";
import { expect, test } from "vitest";
import { UnitOfWork } from "#src/scheduler/pass/unit-of-work.js";
import { commit, openLeader } from "../store/support.js";

const key = { runId: fc.constantFrom("a", "b"), taskId: fc.constantFrom("x", "y"), mapIndex: fc.constantFrom(-1, 0) };
const row = fc.record({ ...key, value: fc.nat(9).map(String) });
const change = fc.oneof(fc.record({ put: row }), fc.record({ remove: fc.record(key, { requiredKeys: ["runId"] }) }));

test("one pass's changes leave what they would have left one at a time", async () => {
  const store = await openLeader("memory");
  const apply = (rows, { put, remove }) =>
    put ? rows.put("checkpoint", { ...put }) : rows.remove("checkpoint", { ...remove });
  const outcomeOf = async (before, act) => {
    await commit(store, (batch) => batch.remove("checkpoint", {}));
    for (const put of before) await commit(store, (batch) => apply(batch, { put }));
    await act();
    return store.reads.checkpoint.findMany({ orderBy: [{ runId: "asc" }, { taskId: "asc" }, { mapIndex: "asc" }] });
  };
  const agree = fc.asyncProperty(fc.array(row), fc.array(change), async (before, changes) => {
    const work = new UnitOfWork();
    for (const each of changes) apply(work, each);
    const together = await outcomeOf(before, () => store.commit(work.toBatch()));
    const apart = await outcomeOf(before, async () => {
      for (const each of changes) await commit(store, (batch) => apply(batch, each));
    });
    expect(together).toEqual(apart);
  });
  await fc.assert(agree, { seed: 1, numRuns: 300 });
});
