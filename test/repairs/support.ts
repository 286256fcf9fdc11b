export const nameOf = ({ taskId, mapIndex }) => (mapIndex < 0 ? taskId : `${taskId}[${mapIndex}]`);
export const listed = ({ changes }) => changes.map((change) => `${change.kind} ${nameOf(change)}`);
export const staleIn = ({ stale }) => stale.map(({ taskId }) => taskId);

/** Notes each piece of work by name, and fails those that are in `broken`. */
export function journal(...broken) {
  const work = (name, value = name) => {
    if (work.broken.has(name)) throw new Error(`${name} broke.`);
    work.done.push(name);
    return value;
  };
  return Object.assign(work, { done: [], broken: new Set(broken) });
}
