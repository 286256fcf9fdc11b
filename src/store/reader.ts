import type { PrismaClient } from "./generated/sqlite/client.js";

export type Dialect = "sqlite" | "postgresql";

/** Both databases' clients have this type. They only read: every write is a batch. */
export type Reader = PrismaClient & { readonly dialect: Dialect };
