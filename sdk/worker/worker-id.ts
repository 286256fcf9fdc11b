import { randomBytes } from "node:crypto";

/** Short, since it is stored with every task instance and attempt. */
export const newWorkerId = (): string => randomBytes(8).toString("hex");
