import { fileURLToPath } from "node:url";
import { badConnection } from "../../connection.js";
import { Bridge } from "../bridge.js";
import type { OpenSession } from "../session.js";
import { joiningTransactions } from "./transactions.js";

const PROGRAM = fileURLToPath(new URL("./process.js", import.meta.url));

/** The driver blocks while a statement runs, so it gets a process of its own, which is killed to cancel. */
export const open: OpenSession = async (connection) => {
  const path = connection.host || connection.schema;
  if (!path) throw badConnection(connection, "needs the path of the database file as its host");
  const bridge = new Bridge(process.execPath, [PROGRAM]);
  await bridge.request("open", [path]).catch(async (error) => {
    await bridge.kill();
    throw error;
  });
  return {
    syntax: { dialect: "sqlite", backslashEscapes: false },
    placeholder: () => "?",
    ...joiningTransactions({
      execute: ({ text, values }, sink) => bridge.request("execute", [text, ...values], sink),
      // A transaction that reads first and then finds another writer would fail without waiting.
      transaction: (step) => bridge.request("execute", [step === "BEGIN" ? "BEGIN IMMEDIATE" : step]),
    }),
    inTransaction: () => bridge.request("inTransaction").then(Boolean, () => false),
    cancel: () => bridge.kill(),
    close: () => bridge.kill(),
  };
};
