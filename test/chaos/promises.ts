// Each check yields the ways in which its promise was broken.
import { isFinalTaskState } from "#sdk/contract/index.js";
import { describeEvent, type Evidence } from "./evidence.js";

const NO_RETRIES = "charge";
/** All the runs of this task have one concurrency key, so they must not overlap either. */
const ONE_KEY = "render";

function effectsOf({ effects }: Evidence) {
  return effects.map((line) => {
    const [runId, taskId, attempt, execution, mark, release] = line.split(" ");
    return { task: `${runId} ${taskId}`, taskId, attempt, execution, mark, release };
  });
}

const clearsOf = ({ repairs }: Evidence, runId: string, taskId: string) =>
  repairs.filter((repair) => repair.runId === runId && repair.taskIds.includes(taskId));

function* triggersKept({ acknowledged, runs }: Evidence) {
  const keys = new Map(runs.map(({ id, idempotencyKey }) => [id, JSON.parse(idempotencyKey ?? "null")]));
  for (const [key, id] of acknowledged) if (keys.get(id) !== key) yield `run ${id} of ${key} is not stored`;
  for (const [id, key] of keys) if (key && (acknowledged.get(key) ?? id) !== id) yield `${key} has a second run ${id}`;
}

function* runOnce(evidence: Evidence) {
  const started = new Set<string>();
  const ended = new Set<string>();
  for (const { task, taskId, attempt, mark } of effectsOf(evidence)) {
    if (mark === "end") ended.add(`${task} ${attempt}`);
    if (mark !== "start") continue;
    const [runId] = task.split(" ");
    const cleared = clearsOf(evidence, runId, taskId).some(({ answer }) => answer !== "refused");
    const once = taskId === NO_RETRIES && !(cleared && attempt === "2") ? task : `${task} attempt ${attempt}`;
    if (started.has(once)) yield `${once} ran twice`;
    started.add(once);
  }
  for (const { runId, taskId, attempt, state, workerId } of evidence.tasks) {
    if (state === "SUCCESS" && workerId && !ended.has(`${runId} ${taskId} ${attempt}`))
      yield `${runId} ${taskId} succeeded without running`;
  }
}

function* noOverlap(evidence: Evidence) {
  const latest = new Map<string, unknown>();
  for (const { task, taskId, attempt, execution, mark } of effectsOf(evidence)) {
    const alone = taskId === ONE_KEY ? taskId : task;
    if (mark === "start") latest.set(alone, execution);
    else if (latest.get(alone) !== execution) yield `${task} attempt ${attempt} was alive after the next had started`;
  }
}

function* nothingStuck({ acknowledged, told, unexplained, runs }: Evidence) {
  for (const id of unexplained) yield `run ${id} waited with no reason`;
  const states = new Map(runs.map(({ id, state }) => [id, state]));
  for (const id of acknowledged.values()) {
    if (told.get(id) !== states.get(id))
      yield `run ${id} is ${states.get(id)}, and its caller was told ${told.get(id)}`;
  }
}

function* everyTransition({ events, subscribers, runs, tasks }: Evidence) {
  const stored = events.map((event) => describeEvent(event.runId, event));
  for (const seen of subscribers) {
    const at = [...stored, undefined].findIndex((line, index) => line !== seen[index]);
    if (at >= 0) yield `event ${at + 1} is "${stored[at]}", and a subscriber saw "${seen[at]}"`;
  }
  const last = new Map(events.map(({ runId, taskId, state }) => [`${runId} ${taskId}`, state]));
  const rows = [...runs.map(({ id, state }) => ({ runId: id, taskId: undefined, state })), ...tasks];
  for (const { runId, taskId, state } of rows) {
    if ((last.get(`${runId} ${taskId}`) ?? "NONE") !== state) yield `no event says that ${runId} ${taskId} is ${state}`;
  }
}

function* ownCode(evidence: Evidence) {
  const { attempts, tasks, runs, releases, repairs } = evidence;
  const recorded = new Map(
    [...tasks, ...attempts].map((row) => [`${row.runId} ${row.taskId} ${row.number ?? row.attempt}`, row.versionKey]),
  );
  for (const { task, attempt, release } of effectsOf(evidence)) {
    const stored = releases.get(recorded.get(`${task} ${attempt}`));
    if (release && release !== stored) yield `${task} attempt ${attempt} ran release ${release}, and records ${stored}`;
  }
  const moved = new Set(repairs.map(({ runId }) => runId));
  const versions = new Map(runs.map(({ id, versionKey }) => [id, versionKey]));
  for (const { runId, taskId, versionKey, workerId } of [...tasks, ...attempts]) {
    if (workerId && !moved.has(runId) && versionKey !== versions.get(runId))
      yield `${runId} ${taskId} ran another version than its run's`;
  }
}

function* exactRepairs(evidence: Evidence) {
  const states = new Map<string, string>();
  const reopened = new Map<string, number>();
  for (const { runId, taskId, state, type } of evidence.events) {
    const task = `${runId} ${taskId}`;
    if (type !== "TASK_STATE") continue;
    if (isFinalTaskState(states.get(task) ?? "NONE")) reopened.set(task, (reopened.get(task) ?? 0) + 1);
    states.set(task, state);
  }
  for (const { runId, taskId } of evidence.tasks) {
    const answers = clearsOf(evidence, runId, taskId).map(({ answer }) => answer);
    const times = reopened.get(`${runId} ${taskId}`) ?? 0;
    if (times < answers.filter((answer) => answer === "done").length)
      yield `${runId} ${taskId} was listed, and left as it was`;
    if (times > answers.filter((answer) => answer !== "refused").length)
      yield `${runId} ${taskId} was changed, and not listed`;
  }
}

function* messagesOnce({ sent, messages, received }: Evidence) {
  for (const key of sent) {
    const stored = messages.filter(({ idempotencyKey }) => idempotencyKey === JSON.stringify(key));
    const takers = received.filter(({ value }) => JSON.parse(value).payload.sentAs === key);
    if (stored.length !== 1 || takers.length !== 1 || takers[0].runId !== stored[0].runId)
      yield `the message ${key} is stored ${stored.length} times, and reached ${takers.length} tasks`;
  }
}

function* undosRun(evidence: Evidence) {
  const undone = new Set(effectsOf(evidence).flatMap(({ task, mark }) => (mark === "end" ? task : [])));
  const states = new Map(evidence.runs.map(({ id, state }) => [id, state]));
  for (const { runId, taskId, state } of evidence.tasks) {
    const due = state === "SUCCESS" && states.get(runId) !== "SUCCESS";
    if (taskId === "reserve" && due !== undone.has(`${runId} reserve.undo`))
      yield `${runId} is ${states.get(runId)}, and was ${due ? "not " : ""}undone`;
  }
}

const PROMISES = {
  "An acknowledged trigger is never lost": triggersKept,
  "A task with no retries never runs twice": runOnce,
  "Two attempts of an isolated task never overlap": noOverlap,
  "No run is stuck without a stated reason": nothingStuck,
  "Subscribers see every transition once and in order": everyTransition,
  "No attempt runs code other than its recorded version's": ownCode,
  "A confirmed repair changes exactly what its preview listed": exactRepairs,
  "An acknowledged message reaches one task, once": messagesOnce,
  "Every undo that is due runs": undosRun,
};

export function checkPromises(evidence: Evidence) {
  return Object.entries(PROMISES).map(([promise, check]) => ({ promise, broken: [...new Set(check(evidence))] }));
}
