/** The warm Python parents that this process keeps between tasks, by id. They are no task's leftovers. */
export const kept = new Set<number>();

export const keptProcesses = (): number[] => [...kept];
