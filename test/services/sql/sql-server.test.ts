// No SQL Server runs here. This server speaks just enough of TDS to show what the real driver is made to send.
import { createServer } from "node:net";
import { sqlHook } from "dagwire/hooks";
import { sql } from "dagwire/operators";
import { expect, onTestFinished, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { attempt } from "../support/attempt.js";
import { listen } from "../support/programs.js";

const PACKET = { batch: 1, call: 3, reply: 4, attention: 6, login: 16, prelogin: 18 };
const hex = (text: string) => Buffer.from(text.replaceAll(" ", ""), "hex");
const utf16 = (text: string) => Buffer.from(text, "utf16le");
const sized = (token: string, ...parts: Buffer[]) =>
  Buffer.concat([hex(token), Buffer.of(Buffer.concat(parts).length, 0), ...parts]);
const done = (status: string) => hex(`fd ${status} 0000 0000000000000000`);

const NO_ENCRYPTION = hex("00 000b 0006 01 0011 0001 ff 100000000000 02");
const SIGNED_IN = [sized("e3", hex("07 05 0904d00034 00")), sized("ad", hex("01 74000004 00 10000000")), done("0000")];
/** One bigint column `n`, and one row that holds 2^53 + 1. */
const ROWS = [hex("81 0100 00000000 0100 26 08 01"), utf16("n"), hex("d1 08 0100000000002000"), done("0000")];
const FAILURE = [sized("aa", hex("cf000000 01 10 0400"), utf16("Nope"), hex("00 00 01000000")), done("0200")];
const BEGUN = [sized("e3", hex("08 08 0100000000000000 00")), done("0000")];
const PRINTED = [sized("ab", hex("00000000 01 00 0400"), utf16("Half"), hex("00 00 01000000")), done("0000")];

async function serve() {
  const received: string[] = [];
  const server = createServer((socket) => {
    const reply = (parts: Buffer[]) => {
      const packet = Buffer.concat([Buffer.of(PACKET.reply, 1, 0, 0, 0, 0, 1, 0), ...parts]);
      packet.writeUInt16BE(packet.length, 2);
      socket.write(packet);
    };
    socket.on("data", (packet) => {
      if (packet[0] === PACKET.prelogin) return reply([NO_ENCRYPTION]);
      if (packet[0] === PACKET.login) return reply(SIGNED_IN);
      if (packet[0] === PACKET.attention) {
        received.push("attention");
        reply([done("0000")]);
        return reply([done("2000")]);
      }
      // After the packet's header and the request's own.
      const body = packet.subarray(8 + packet.readUInt32LE(8));
      const text = packet[0] === PACKET.batch ? body.toString("utf16le") : body.toString("latin1").replaceAll("\0", "");
      received.push(text);
      if (text.startsWith("PRINT")) reply(PRINTED);
      else if (text === "BEGIN TRAN") reply(BEGUN);
      else if (!text.startsWith("WAITFOR"))
        reply(text.includes("SELECT") ? ROWS : text === "FAIL" ? FAILURE : [done("0000")]);
    });
  });
  onTestFinished(() => void server.close());
  const task = attempt({
    type: "mssql",
    host: "127.0.0.1",
    port: await listen(server),
    login: "sa",
    password: "pw",
    extra: { encrypt: "False" },
  });
  // The first batch holds the driver's own settings.
  return { task, sent: () => received.slice(1) };
}

const connection = "service";

test("sends batches in one transaction, with parameters bound", async () => {
  const { task, sent } = await serve();
  const rows = await task.run(
    sql("DELETE a; DELETE b\nGO\nSELECT %(n)s, %(t)s", { connection, parameters: { n: 1, t: "it's" } }),
  );
  expect(rows).toEqual([{ n: "9007199254740993" }]);
  const call = expect.stringMatching(/SELECT @p1, @p2.*@p1 int, @p2 nvarchar.*it's/s);
  expect(sent()).toEqual(["BEGIN TRANSACTION", "DELETE a; DELETE b", call, "COMMIT TRANSACTION"]);
});

test("passes the connection test", async () => {
  const { task, sent } = await serve();
  await task.call((context) => connectionChecks.mssql(context, connection));
  expect(sent()).toEqual([expect.stringContaining("SELECT 1")]);
});

test("logs what a batch prints", async () => {
  const { task } = await serve();
  await task.run(sql("PRINT @progress", { connection }));
  expect(task.log()).toContain("Running: PRINT @progress\nHalf\n");
});

test("rolls back after an error", async () => {
  const { task, sent } = await serve();
  await expect(task.run(sql("FAIL", { connection }))).rejects.toThrow("Nope");
  expect(sent()).toEqual(["BEGIN TRANSACTION", "FAIL", "ROLLBACK TRANSACTION"]);
});

test("sends nothing more once an error has ended the transaction", async () => {
  const { task, sent } = await serve();
  const work = task.call(async (context) => {
    const database = await sqlHook(context, connection);
    await database.transaction(() => database.run("FAIL").catch(() => database.run("DELETE a")));
  });
  await expect(work).rejects.toThrow("must be run again: Nope");
  expect(sent()).toEqual(["BEGIN TRANSACTION", "FAIL", "ROLLBACK TRANSACTION"]);
});

test("fails when the server says that a transaction is still open", async () => {
  const { task } = await serve();
  await expect(task.run(sql("BEGIN TRAN", { connection, autocommit: true }))).rejects.toThrow("End it with COMMIT");
});

test("cancels with an attention packet", async () => {
  const { task, sent } = await serve();
  const outcome = task.run(sql("WAITFOR DELAY '01:00'", { connection, autocommit: true }));
  await expect.poll(sent).toHaveLength(1);
  task.cancel();
  await expect(outcome).rejects.toThrow("Cancelled by the test.");
  expect(sent()[1]).toBe("attention");
});
