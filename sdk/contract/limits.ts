const MIB = 1024 * 1024;

/** Bounds on what enters the system. Sizes of JSON are in characters of its text. */
export const LIMITS = {
  idLength: 250,
  keyLength: 256,
  jsonDepth: 100,
  paramsSize: MIB,
  scheduleParamsSize: 16 * 1024,
  xcomSize: 64 * MIB,
  /** A value that the server must hold whole: to mask it for a reader, or to check it against a schema. */
  inspectedSize: 16 * MIB,
  /** All the values that one task receives. */
  inputsSize: 128 * MIB,
  manifestSize: 16 * MIB,
  tasksPerDag: 20_000,
  edgesPerDag: 500_000,
  mapLength: 250_000,
  labelsPerRun: 32,
  runsPerTrigger: 1_000,
  runsPerWait: 100,
  runsPerRepair: 1_000,
  runsPerBackfill: 1_000_000,
  childRunDepth: 16,
  /** Below one run, the child runs of a DAG that is also above them. */
  recursiveRuns: 1_000,
  /** Of a trigger, either way. */
  priority: 1_000_000,
  messageKeepMs: 365 * 86_400_000,
  errorSize: 16 * 1024,
  logSize: 32 * MIB,
  /** One value that a task emits, and all those of an attempt, each counted as 8 characters longer. */
  outputSize: 256 * 1024,
  outputsSize: 32 * MIB,
  /** The plain fields of an error. */
  errorFieldsSize: 8 * 1024,
  frameSize: 192 * MIB,
} as const;
