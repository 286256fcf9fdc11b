import { DagwireError, type Manifest, validateManifest } from "../../../sdk/contract/index.js";
import { createTimetable } from "../../core/timetable/index.js";
import { compileSchema } from "./json-schema.js";

/** Checks all that the server can check of a manifest. */
export function checkManifest(input: unknown): Manifest {
  const manifest = validateManifest(input);
  const name = `DAG "${manifest.id}"`;
  try {
    createTimetable(manifest);
  } catch (error) {
    if (!(error instanceof DagwireError) || error.message.startsWith(name)) throw error;
    throw new DagwireError("INVALID_DAG", `${name}: ${error.message}`, { cause: error });
  }
  const { resultSchema, paramsSchema, resultParsedByWorker, paramsParsedByWorker } = manifest;
  if (resultSchema && !resultParsedByWorker) compileSchema(resultSchema, `${name}: its result`);
  for (const { id, role } of manifest.tasks) {
    if (role?.kind === "approval" && role.answerSchema && !role.answerParsedByWorker)
      compileSchema(role.answerSchema, `${name}: the answer of "${id}"`);
  }
  const unmet = paramsSchema && !paramsParsedByWorker && compileSchema(paramsSchema, `${name}: its params`)({});
  if (unmet && manifest.schedule) {
    throw new DagwireError("INVALID_DAG", `${name} has a schedule, so its params need defaults: ${unmet.message}.`);
  }
  return manifest;
}

/** A task that starts or waits for another DAG would carry a limited token past its scope. */
export function checkScope({ id, tasks }: Manifest, scope: ReadonlySet<string> | null | undefined): void {
  if (!scope) return;
  const named = tasks.flatMap(({ role, body }) => {
    if (role && "dagId" in role) return role.dagId;
    return typeof body === "object" && body.kind === "triggerDag" ? String(body.args.dagId) : [];
  });
  const outside = [id, ...named].find((dagId) => !scope.has(dagId));
  if (outside !== undefined) throw outOfScope(outside);
}

export function outOfScope(dagId: string): DagwireError {
  return new DagwireError("FORBIDDEN", `This token is limited to some DAGs, and "${dagId}" is not one of them.`);
}
