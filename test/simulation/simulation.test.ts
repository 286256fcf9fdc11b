import { expect, test } from "vitest";
import { simulate } from "./simulate.js";
import { SABOTAGES, type Twist } from "./world.js";

const TIMEOUT_MS = 180_000;
const seeds = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** Runs seeds, which must all pass, until one has this in its trace. Any change to the scheduler changes which does. */
async function reach(happening: string, twist: Twist) {
  for (const seed of seeds(300)) {
    const { broken, trace } = await simulate(seed, twist);
    expect({ seed, broken }).toEqual({ seed, broken: [] });
    if (trace.some((line) => line.includes(happening))) return seed;
  }
}

test("no promise breaks under crashes, failed commits, lost frames, deploys and repairs", {
  timeout: TIMEOUT_MS,
}, async () => {
  let unseen = [
    /a run is in quarantine/,
    /a DAG is in quarantine/,
    /fetches code/,
    /a task was undone/,
    /a message was delivered/,
    /a named schedule ran/,
    /a repair makes [1-9]/,
  ];
  for (const seed of seeds(300)) {
    const { broken, trace } = await simulate(seed);
    expect({ seed, broken }).toEqual({ seed, broken: [] });
    unseen = unseen.filter((happening) => !trace.some((line) => happening.test(line)));
    if (seed >= 60 && unseen.length === 0) break;
  }
  expect(unseen).toEqual([]);
});

test("a worker's greeting that arrives after its next connection's disowns nothing", {
  timeout: TIMEOUT_MS,
}, async () => {
  const likelier = { "a frame is late": 15 };
  expect(await reach("A greeting on a replaced connection was ignored", { likelier })).toBeDefined();
});

test("events that a reload itself makes are published once", { timeout: TIMEOUT_MS }, async () => {
  expect(await reach("a quarantined run's attempt was given up", { poisonsFreshRun: true })).toBeDefined();
});

test("a seed replays exactly", async () => {
  const { trace } = await simulate(7);
  expect(trace.length).toBeGreaterThan(20);
  await simulate(8);
  expect((await simulate(7)).trace).toEqual(trace);
});

test.each(SABOTAGES)("it catches the sabotage %s", { timeout: TIMEOUT_MS }, async (sabotage) => {
  let broken = [];
  for (const seed of seeds(300)) if (broken.length === 0) ({ broken } = await simulate(seed, { sabotage }));
  expect(broken).not.toEqual([]);
});
