// A person's groups can grant different roles on different DAGs. Each role holds only on the DAGs that it was granted on.
import { type Grant, HOST_ROLES, type Principal, type Role } from "./principal.js";

/** The roles that a group can grant. Each includes those after it. */
export const PERSON_ROLES = ["ADMIN", "AUTHOR", "OPERATOR", "VIEWER"] as const;

/** The same rights as one grant for each role, highest first, without what a higher role covers. */
export function simplify(grants: Grant[]): Grant[] {
  const simple: Grant[] = [];
  const covered = new Set<string>();
  for (const role of PERSON_ROLES) {
    const own = grants.filter((grant) => grant.role === role);
    if (own.some(({ dagIds }) => dagIds === null)) return [...simple, { role, dagIds: null }];
    const dagIds = [...new Set(own.flatMap(({ dagIds }) => dagIds ?? []))].filter((id) => !covered.has(id));
    if (dagIds.length > 0) simple.push({ role, dagIds });
    for (const id of dagIds) covered.add(id);
  }
  return simple;
}

export type GroupGrants = Record<string, Grant[]>;

/** What the members of these groups may do, simplified. */
export function grantsFor(memberOf: readonly string[], groups: GroupGrants): Grant[] {
  return simplify(Object.entries(groups).flatMap(([group, own]) => (memberOf.includes(group) ? own : [])));
}

/** Whether the simplified grants give all that this one does. */
export function covers(grants: Grant[], { role, dagIds }: Grant): boolean {
  const rank = (of: Role): number => (PERSON_ROLES as readonly Role[]).indexOf(of);
  const reach = commonGrant(grants.filter((grant) => rank(grant.role) <= rank(role)));
  return reach !== undefined && (reach.dagIds === null || !!dagIds?.every((id) => reach.dagIds?.includes(id)));
}

/** What simplified grants have in common: the lowest of their roles, on all of their DAGs. Undefined without any. */
export function commonGrant(grants: Grant[]): Grant | undefined {
  const lowest = grants.at(-1);
  return lowest && { role: lowest.role, dagIds: lowest.dagIds && grants.flatMap(({ dagIds }) => dagIds ?? []) };
}

/** The principal as it acts where one of these roles is needed: on only the DAGs on which it has one. */
export function actingAs(principal: Principal, roles: readonly Role[]): Principal {
  if (!principal.grants || roles.includes(principal.role)) return principal;
  const grant = commonGrant(principal.grants.filter(({ role }) => roles.includes(role)));
  return grant ? { ...principal, role: grant.role, dagIds: grant.dagIds && new Set(grant.dagIds) } : principal;
}

/** The principal as it acts when it hosts DAGs or runs tasks. */
export function asHost(principal: Principal): Principal {
  return actingAs(principal, HOST_ROLES);
}
