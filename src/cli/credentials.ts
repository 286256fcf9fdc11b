// The sign-ins of `dagwire login`: one private file for each server, whose token goes to no other.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

function fileOf(origins: string[]): string {
  const name = createHash("sha256").update(origins.toSorted().join()).digest("hex").slice(0, 32);
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "dagwire", "sign-ins", name);
}

export function savedSignIn(origins: string[]): string | undefined {
  const file = fileOf(origins);
  return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
}

export function saveSignIn(origins: string[], token: string): void {
  const file = fileOf(origins);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, `${token}\n`, { mode: 0o600 });
}

export function forgetSignIn(origins: string[]): void {
  rmSync(fileOf(origins), { force: true });
}
