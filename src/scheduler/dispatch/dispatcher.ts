import { blame } from "../pass/faults.js";
import { Heap, type HeapItem } from "../pass/heap.js";
import { type Bottleneck, type Claim, type Contender, fits, precedes } from "./limit.js";
import type { AssignedJob, Worker, WorkerGroup } from "./worker.js";

/** What a job needs in order to start. Jobs with the same key are interchangeable. */
export interface Route {
  key: string;
  group: WorkerGroup;
  claims: Claim[];
  runPriority?: number;
  priority: number;
  /** It gives way to all other work, whatever the priorities. */
  background: boolean;
}

/** Work for a worker: a task instance, an alert, a parse or a one-off operator. */
export interface Job extends AssignedJob, HeapItem {
  queue: ReadyQueue | undefined;
  /** Within a queue, lower ranks go first, and equal ones in order of arrival. */
  readonly rank: number;
  arrival: number;
  route(): Route;
  /** Its claims have been taken, and this worker is to have it. */
  start(worker: Worker, route: Route): void;
}

/** The ready jobs of one route. A bottleneck holds whole queues, so the length of a backlog costs nothing. */
export interface ReadyQueue extends Contender {
  readonly route: Route;
  readonly jobs: Heap<Job>;
  /** What holds it back or, while it is a candidate, what last did. */
  bottleneck: Bottleneck | undefined;
}

const jobPrecedes = (a: Job, b: Job): boolean => (a.rank === b.rank ? a.arrival < b.arrival : a.rank < b.rank);

/** Decides which ready job starts next, and on which worker. */
export class Dispatcher {
  readonly #queues = new Map<string, ReadyQueue>();
  readonly #candidates = new Heap<ReadyQueue>(precedes);
  readonly #loosened = new Set<Bottleneck>();
  #counter = 0;

  get queues(): Iterable<ReadyQueue> {
    return this.#queues.values();
  }

  add(job: Job): void {
    job.arrival = this.#counter++;
    this.#place(job);
  }

  remove(job: Job): void {
    const { queue } = job;
    if (!queue) return;
    job.queue = undefined;
    queue.jobs.remove(job);
    if (queue.jobs.size > 0) return;
    this.#queues.delete(queue.route.key);
    this.#candidates.remove(queue);
    queue.bottleneck?.blocked.remove(queue);
  }

  /** The bottleneck may have room now. */
  loosen(bottleneck: Bottleneck): void {
    if (bottleneck.blocked.size > 0) this.#loosened.add(bottleneck);
  }

  release(claims: Claim[]): void {
    for (const { on, amount, lapse } of claims) {
      if (lapse) continue;
      on.used -= amount;
      this.loosen(on);
    }
  }

  /** Works out every job's route again. */
  reroute(): void {
    const queues = [...this.#queues.values()].sort((a, b) => a.turn - b.turn);
    const jobs = queues.flatMap((queue) => queue.jobs.items);
    for (const job of jobs) this.remove(job);
    for (const job of jobs) this.#place(job);
  }

  dispatch(): void {
    for (const bottleneck of this.#loosened) this.#promote(bottleneck);
    this.#loosened.clear();

    const stopped: ReadyQueue[] = [];
    for (let queue = this.#candidates.pop(); queue; queue = this.#candidates.pop()) {
      const origin = queue.bottleneck;
      const { claims, group } = queue.route;
      const full = claims.find((claim) => !fits(claim))?.on;
      const job = queue.jobs.peek() as Job;
      const worker = full ? undefined : group.leastBusy(job.slotless);
      queue.bottleneck = worker ? undefined : (full ?? group);
      if (worker) this.#start(queue, job, worker);
      else stopped.push(queue);
      if (origin) this.#promote(origin);
    }
    // Only now, or a queue that needs more slots than are free would be promoted again and again.
    for (const queue of stopped) queue.bottleneck?.blocked.push(queue);
  }

  #place(job: Job): void {
    let route: Route;
    try {
      route = job.route();
    } catch (error) {
      throw blame(job.owner, error);
    }
    let queue = this.#queues.get(route.key);
    if (!queue) {
      const { runPriority = 0, priority, background } = route;
      const jobs = new Heap(jobPrecedes);
      queue = {
        route,
        runPriority,
        priority,
        background,
        jobs,
        turn: this.#counter++,
        bottleneck: undefined,
        heapIndex: -1,
      };
      this.#queues.set(route.key, queue);
      this.#candidates.push(queue);
    }
    queue.jobs.push(job);
    job.queue = queue;
  }

  #promote(bottleneck: Bottleneck): void {
    const queue = bottleneck.hasRoom ? bottleneck.blocked.pop() : undefined;
    if (queue) this.#candidates.push(queue as ReadyQueue);
  }

  #start(queue: ReadyQueue, job: Job, worker: Worker): void {
    this.remove(job);
    queue.turn = worker.lastTurn = this.#counter++;
    if (queue.jobs.size > 0) this.#candidates.push(queue);
    for (const claim of queue.route.claims) {
      claim.on.used += claim.amount;
      claim.lapse?.();
    }
    try {
      job.start(worker, queue.route);
    } catch (error) {
      throw blame(job.owner, error);
    }
  }
}
