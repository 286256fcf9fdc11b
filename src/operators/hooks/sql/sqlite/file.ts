import { resolve } from "node:path";
import type { Connection } from "../../../../../sdk/contract/index.js";

/** The file that a connection names, itself or through JDBC. Undefined for memory, and for other databases. */
export function sqliteFileOf({ type, host, schema }: Connection): string | undefined {
  const inUrl = /^jdbc:sqlite:(?!file:|:)([^?]+)/.exec(host ?? "")?.[1];
  const path = type.toLowerCase() === "sqlite" ? host || schema : inUrl;
  return path && path !== ":memory:" ? resolve(path) : undefined;
}
