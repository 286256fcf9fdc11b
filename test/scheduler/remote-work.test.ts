import { dag } from "dagwire";
import { kubernetesPod } from "dagwire/operators";
import { describe, expect, test } from "vitest";
import { dialects } from "../support/databases.js";
import { holdAll, ME, useRig } from "./rig.js";

const AWAY = { status: "failed", error: { message: "The API server is away." } };
const pods = dag("pods", {}, (d) => void d.task("pod", { pool: "one", run: kubernetesPod({ image: "any" }) }));

describe.each(dialects)("on %s", (dialect) => {
  test.each([
    ["fails", (rig) => rig.do(() => rig.held()[0].release(AWAY)), "FAILED"],
    ["is cancelled", (rig, runId) => rig.cancel(runId), "CANCELLED"],
  ])("when a pod's attempt %s, its pool slot stays taken until the pod is known to be gone", async (_, end, state) => {
    const rig = await useRig([pods], { dialect, hold: holdAll });
    await rig.do((scheduler) => scheduler.setPool({ name: "one", slots: 1 }, ME));
    const first = await rig.trigger("pods");
    await rig.trigger("pods");
    await end(rig, first);
    expect(rig.held()).toMatchObject([{ runId: first, cleanUp: true }]);
    await rig.do(() => rig.held()[0].release(AWAY));
    await rig.pass(1_000);
    expect(rig.held()).toMatchObject([{ runId: first, cleanUp: true }]);
    await rig.do(() => rig.held()[0].release({ status: "success" }));
    expect(await rig.runStates("pods")).toEqual([state, "RUNNING"]);
    expect(rig.held().map(({ runId }) => runId === first)).toEqual([false]);
  });
});
