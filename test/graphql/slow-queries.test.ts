import { describe, expect, it, onTestFinished } from "vitest";
import { maskError } from "#src/api/transport/errors.js";
import { QueryThread } from "#src/store/sqlite/query-thread.js";
import { createReader } from "#src/store/sqlite/reader.js";
import { emptyDatabase, open, openLeader } from "../store/support.js";
import { dialects } from "../support/databases.js";

const SLOW = {
  sqlite: "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000000) SELECT max(i) FROM n",
  postgresql: "SELECT 1 FROM pg_sleep(1)",
};

describe.each(dialects)("on %s", (dialect) => {
  it("answers token look-ups, event replay and other lists while slow queries run", async () => {
    const { queries, slowReads } = await openLeader(dialect);
    const ask = () =>
      Promise.all([queries.tokens.find({ hash: "none" }), queries.feed.groups({}, 0, 9), queries.pools()]);
    await ask();
    const slow = slowReads.$queryRawUnsafe(SLOW[dialect]).then(() => "slow");
    await new Promise(setImmediate);
    expect(await Promise.race([slow, ask()])).toEqual([null, [], []]);
    await slow;
  });

  it("tells the caller of a query that takes too long", async () => {
    const options = await emptyDatabase(dialect);
    const { slowReads } = await open(options);
    const thread = new QueryThread(options.file, 1);
    onTestFinished(() => thread.close());
    // PostgreSQL reports a cancelled statement and one past its timeout with the same code.
    const query =
      dialect === "sqlite"
        ? createReader(thread).$queryRawUnsafe(SLOW.sqlite)
        : slowReads.$queryRawUnsafe(
            "SELECT pg_cancel_backend(pg_backend_pid()) FROM pg_sleep(0) UNION ALL SELECT true FROM pg_sleep(5)",
          );
    expect(maskError(await query.catch((error) => error), console)).toMatchObject({
      code: "LIMIT_EXCEEDED",
      message: expect.stringContaining("took over 30 s"),
    });
  });
});
