import { expect, test } from "vitest";
import { describeEvent } from "./evidence.js";
import { checkPromises } from "./promises.js";

function soundEvidence() {
  const events = [
    { runId: "r", type: "TASK_STATE", taskId: "charge", attempt: 1, state: "SUCCESS", at: 1 },
    { runId: "r", type: "RUN_STATE", state: "SUCCESS", at: 2 },
  ];
  return {
    events,
    runs: [{ id: "r", idempotencyKey: '"order"', state: "SUCCESS", versionKey: 7 }],
    tasks: [{ runId: "r", taskId: "charge", attempt: 1, state: "SUCCESS", workerId: "w", versionKey: 7 }],
    attempts: [],
    releases: new Map([[7, "1"]]),
    repairs: [],
    sent: new Set(["m"]),
    messages: [{ idempotencyKey: '"m"', runId: "r" }],
    received: [{ runId: "r", value: '{"payload": {"sentAs": "m"}}' }],
    acknowledged: new Map([["order", "r"]]),
    told: new Map([["r", "SUCCESS"]]),
    unexplained: new Set(),
    effects: ["r prepare 1 a start", "r prepare 2 b start", "r charge 1 c start 1", "r charge 1 c end"],
    subscribers: [events.map((event) => describeEvent("r", event))],
  };
}

const RESERVED = { runId: "failed", taskId: "reserve", state: "SUCCESS" };
const CLEAR = { runId: "r", taskIds: ["charge"] };

function reopen({ events, subscribers }) {
  const again = ["NONE", "SUCCESS"].map((state) => ({ ...events[0], state }));
  events.push(...again);
  return subscribers[0].push(...again.map((event) => describeEvent("r", event)));
}

test.each([
  ["nothing", () => {}, []],
  ["a lost trigger", (it) => it.acknowledged.set("other", "gone"), ["never lost"]],
  ["a second charge", (it) => it.effects.push("r charge 2 d start"), ["never runs twice"]],
  ["a success that never ran", (it) => it.effects.pop(), ["never runs twice"]],
  ["an old attempt that lives on", (it) => it.effects.push("r prepare 1 a alive"), ["never overlap"]],
  ["a caller that is never told", (it) => it.told.clear(), ["stated reason"]],
  ["a wait with no reason", (it) => it.unexplained.add("r"), ["stated reason"]],
  ["a missed event", (it) => it.subscribers[0].pop(), ["in order"]],
  ["a repeated event", (it) => it.subscribers[0].push(it.subscribers[0][1]), ["in order"]],
  ["code of another release", (it) => it.releases.set(7, "2"), ["recorded version"]],
  ["an attempt on another version", (it) => Object.assign(it.runs[0], { versionKey: 8 }), ["recorded version"]],
  ["a listed change that was not made", (it) => it.repairs.push({ ...CLEAR, answer: "done" }), ["its preview"]],
  ["a change that was not listed", reopen, ["its preview"]],
  ["nothing in a listed change", (it) => reopen(it) && it.repairs.push({ ...CLEAR, answer: "done" }), []],
  ["a lost message", (it) => it.received.pop(), ["message reaches"]],
  ["a message that came twice", (it) => it.received.push(it.received[0]), ["message reaches"]],
  ["an undo that never ran", (it) => it.tasks.push(RESERVED), ["in order", "Every undo"]],
  ["swapped events", (it) => it.subscribers[0].reverse(), ["in order"]],
])("the chaos run's checks find %s", (_, spoil, expected) => {
  const evidence = soundEvidence();
  spoil(evidence);
  const broken = checkPromises(evidence).filter(({ broken }) => broken.length > 0);
  expect(broken.map(({ promise }) => promise)).toEqual(expected.map((text) => expect.stringContaining(text)));
});
