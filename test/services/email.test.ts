import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { createClient, dag } from "dagwire";
import { bash, email } from "dagwire/operators";
import { SMTPServer, type SMTPServerOptions } from "smtp-server";
import { expect, onTestFinished, test } from "vitest";
import { folderWith, runOperator } from "../operators/support.js";
import { startTestServer } from "../support/server.js";

async function mailServer(options: SMTPServerOptions = {}, extra: Record<string, string | boolean> = {}) {
  const mails: { to: string[]; secure: boolean; message: string }[] = [];
  const server = new SMTPServer({
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth: ({ username, password }, _, done) =>
      done(password === "mail-secret" ? null : new Error("Wrong password"), { user: username }),
    onRcptTo: ({ address }, _, done) => done(address.startsWith("gone") ? new Error("No such user") : null),
    async onData(stream, { envelope, secure }, done) {
      mails.push({
        to: envelope.rcptTo.map(({ address }) => address),
        secure,
        message: (await text(stream)).replaceAll("=\r\n", ""),
      });
      done();
    },
    ...options,
  });
  // A client that rejects the certificate hangs up in mid-handshake.
  server.on("error", () => undefined);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => new Promise<void>((resolve) => server.close(resolve)));
  const { port } = server.server.address() as AddressInfo;
  const connection = {
    type: "smtp",
    host: "127.0.0.1",
    port,
    login: "me",
    password: "mail-secret",
    extra: { from_email: "dagwire@example.com", ssl_context: "none", ...extra },
  };
  return { mails, connection, connections: { smtp_default: connection } };
}

const hello = email({ to: "a@example.com", text: "hello" });

test("sends a templated mail over STARTTLS, with values kept as text", async () => {
  const { mails, connections } = await mailServer();
  const { file } = folderWith({ "report.html": "\uFEFF<p>{{ params.v }}</p>\r\n", "2024-02-28.csv": "a,b" });
  const operator = email({
    to: ["a@example.com", "gone@example.com"],
    cc: "c@example.com",
    bcc: "hidden@example.com",
    subject: "Report {{ params.v }}",
    html: "report.html",
    files: ["{{ ds }}.csv"],
  });
  const task = await runOperator(operator, { connections, file, params: { v: "<b>\r\nBcc: x@example.com" } });
  expect(task.value).toMatchObject({ rejected: ["gone@example.com"] });
  expect(mails).toMatchObject([{ secure: true, to: ["a@example.com", "c@example.com", "hidden@example.com"] }]);
  const message = mails[0]?.message ?? "";
  expect(message).toContain("<p>&lt;b&gt;");
  expect(message).toMatch(/filename="?2024-02-28.csv/);
  expect(message.split("\r\n\r\n")[0]).not.toMatch(/^Bcc:/m);
});

test("speaks TLS from the start when the connection says so", async () => {
  const { mails, connections } = await mailServer({ secure: true }, { disable_ssl: "False" });
  await runOperator(hello, { connections });
  expect(mails).toMatchObject([{ secure: true }]);
});

test("sends no password in the clear, or to a server that it cannot verify", async () => {
  const plain = { disabledCommands: ["STARTTLS"], allowInsecureAuth: true };
  expect((await runOperator(hello, { connections: (await mailServer(plain)).connections })).error?.message).toMatch(
    /STARTTLS/,
  );
  expect(
    (await runOperator(hello, { connections: (await mailServer({}, { ssl_context: "default" })).connections })).error
      ?.message,
  ).toMatch(/certificate/);
  expect(
    (await runOperator(hello, { connections: (await mailServer(plain, { disable_tls: true })).connections })).state,
  ).toBe("SUCCESS");
});

test("fails with the server's reason", async () => {
  const { connection, connections } = await mailServer();
  expect((await runOperator(email({ to: "gone@example.com" }), { connections })).error?.message).toContain(
    "No such user",
  );
  const wrong = { smtp_default: { ...connection, password: "not-the-one" } };
  expect((await runOperator(hello, { connections: wrong })).error?.message).toContain("Wrong password");
});

test("a timeout hangs up", async () => {
  let closed = false;
  const { connections } = await mailServer({ onMailFrom: () => undefined, onClose: () => (closed = true) });
  expect((await runOperator(hello, { connections }, { executionTimeout: "3s" })).state).toBe("FAILED");
  await expect.poll(() => closed, { timeout: 10_000 }).toBe(true);
});

test("a task's email option mails its retry and its failure, through a connection that passed its test", async () => {
  const { mails, connection } = await mailServer();
  const server = await startTestServer({ dags: folderWith().folder });
  const client = createClient(server);
  onTestFinished(() => client.close().then(() => server.stop()));
  await client.connections.set("smtp_default", connection);
  expect(await client.connections.test("smtp_default")).toMatchObject({ ok: true });
  const failing = dag("nightly", {}, (d) => {
    d.task("load", { email: "ops@example.com", retries: 1, retryDelay: "0s", run: bash("exit 3") });
  });
  await client.dags.register(failing);
  const run = await client.runs.trigger(failing);
  const subjects = () => mails.map(({ message }) => /^Subject: (.*)/m.exec(message)?.[1]).sort();
  await expect
    .poll(subjects, { timeout: 30_000 })
    .toEqual(["[Dagwire] nightly.load failed", "[Dagwire] nightly.load is up for retry"]);
  expect(mails[0]?.message).toContain(`Run: ${run.id}`);
  expect(mails[0]?.message).toContain("Error: The command exited with code 3");
  // A long line makes the mail quoted-printable.
  const text = mails[0]?.message.replace(/=\r?\n/g, "").replaceAll("=3D", "=");
  expect(text).toContain(`Log: ${server.url}/runs/${run.id}?task=load`);
});
