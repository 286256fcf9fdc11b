import { fileURLToPath } from "node:url";

/** The encryption key of the recorded databases. */
export const KEY = "the-key-of-the-recorded-databases";

export const recorded = (name: string, dialect: string) =>
  fileURLToPath(new URL(`recorded/${name}.${dialect}.gz`, import.meta.url));
