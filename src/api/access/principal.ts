export type Role = "VIEWER" | "OPERATOR" | "AUTHOR" | "WORKER" | "ADMIN";

export const HOST_ROLES: readonly Role[] = ["WORKER", "AUTHOR", "ADMIN"];

export interface Grant {
  role: Role;
  /** Null for all. */
  dagIds: string[] | null;
}

/** Whoever holds a valid token. */
export interface Principal {
  /** The token's id. */
  id: string;
  /** The name under which the audit log shows it. */
  actor: string;
  role: Role;
  /** The DAGs that it is limited to; null for all. */
  dagIds: ReadonlySet<string> | null;
  /** The one run that a run token may watch. `dagIds` then holds that run's DAG. */
  runId: string | null;
  expiresAt: number | null;
  /** The provider's stable id of the person, for a sign-in and the tokens that end with it. */
  subject?: string | null;
  /** The id of that sign-in. */
  signInId?: string | null;
  /** For a sign-in itself. `role` and `dagIds` then hold only what they have in common: `actingAs` gives the rest. */
  grants?: Grant[] | null;
}

export function mayHostWork({ role }: Principal): boolean {
  return HOST_ROLES.includes(role);
}

export function seesDag({ dagIds }: Principal, dagId: string): boolean {
  return dagIds === null || dagIds.has(dagId);
}

export function seesRun(principal: Principal, dagId: string, runId: string): boolean {
  return seesDag(principal, dagId) && (principal.runId === null || principal.runId === runId);
}

/** Whether it sees every one of these DAGs, where null stands for all that there are. */
export function seesAll(principal: Principal, dagIds: readonly string[] | null): boolean {
  return dagIds ? dagIds.every((id) => seesDag(principal, id)) : principal.dagIds === null;
}
