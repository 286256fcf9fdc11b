import { DagwireError } from "../../sdk/contract/errors.js";

let driverMissing = false;

/** Node remembers a failed import, so this process would not see the package once it is installed. */
export function hasMissedDriver(): boolean {
  return driverMissing;
}

/** Loads an optional peer dependency: `loadDriver("mysql2", () => import("mysql2/promise"))`. */
export async function loadDriver<Module>(packageName: string, load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code !== "ERR_MODULE_NOT_FOUND" || !message.includes(`'${packageName}'`)) throw cause;
    driverMissing = true;
    const advice = `This task needs the ${packageName} package. Install it beside dagwire: npm install ${packageName}`;
    throw new DagwireError("NOT_FOUND", advice, { cause });
  }
}
