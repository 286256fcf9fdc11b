import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** `list` and `walk` read the names in a folder, `walk` at any depth. `probe` only asks whether something is there. */
export type FileCall = "read" | "list" | "walk" | "probe" | "realpath";

const CALLS: Record<string, FileCall> = {
  readFile: "read",
  open: "read",
  createReadStream: "read",
  readdir: "list",
  opendir: "list",
  exists: "probe",
  access: "probe",
  stat: "probe",
};

function callOf(name: string, option: unknown): FileCall | undefined {
  if (name === "realpathSync") return "realpath";
  const call = CALLS[name.replace(/Sync$/, "")];
  if (call === "list") return (option as { recursive?: boolean } | undefined)?.recursive ? "walk" : call;
  const writes = /^open/.test(name) && option && option !== "r" && typeof option !== "function";
  return writes ? undefined : call;
}

/** Hears of what this process reads through `node:fs`. A path that `onCall` returns is read in its place. */
export function interceptFileCalls(onCall: (path: string, call: FileCall) => string | undefined): void {
  const names = [...Object.keys(CALLS).flatMap((name) => [name, `${name}Sync`]), "realpathSync"];
  for (const api of [fs, fs.promises] as unknown as Record<string, CallableFunction | undefined>[]) {
    for (const name of names) {
      const original = api[name];
      if (!original || name === "exists") continue;
      api[name] = new Proxy(original, {
        apply(_, self, args) {
          const [target, ...rest] = args;
          const path = target instanceof URL && target.protocol === "file:" ? fileURLToPath(target) : target;
          const call = typeof path === "string" && callOf(name, rest[0]);
          const other = call ? onCall(resolve(path), call) : undefined;
          return Reflect.apply(original, self, other ? [other, ...rest] : args);
        },
      });
    }
  }
  syncBuiltinESMExports();
}
