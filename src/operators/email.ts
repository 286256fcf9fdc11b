import { once } from "node:events";
import { connect } from "node:net";
import type { Transporter } from "nodemailer";
import * as v from "valibot";
import { type Connection, DagwireError, messageOf } from "../../sdk/contract/index.js";
import type { EmailResult } from "../../sdk/operators/messages.js";
import { ALERT_BODY, ALERT_HEADLINE } from "./alert-text.js";
import { loadDriver } from "./drivers.js";
import { executor } from "./executor.js";
import {
  badConnection,
  CONNECT_TIMEOUT_MS,
  connectionOfType,
  extrasOf,
  Flag,
  type HookContext,
  hostOf,
  unreachable,
} from "./hooks/connection.js";
import { besideDag } from "./render.js";

export const SMTP_CONNECTION_TYPES = ["smtp", "email"];

const Text = v.optional(v.string());
const Addresses = v.union([v.string(), v.array(v.string())], "must be an address or a list of them");
const Args = v.strictObject({
  to: Addresses,
  cc: v.optional(Addresses),
  bcc: v.optional(Addresses),
  from: Text,
  replyTo: Text,
  subject: Text,
  html: Text,
  text: Text,
  files: v.optional(v.array(v.string())),
  connection: v.optional(v.string(), "smtp_default"),
});

async function openTransport(context: HookContext, connection: Connection): Promise<Transporter> {
  const { createTransport } = await loadDriver("nodemailer", () => import("nodemailer"));
  const extras = extrasOf(connection, {
    disable_ssl: v.optional(Flag),
    disable_tls: v.optional(Flag),
    ssl_context: Text,
    ca: Text,
  });
  const { login: user, password: pass } = connection;
  const host = hostOf(connection);
  const port = connection.port ?? (extras.disable_ssl ? 587 : 465);
  const secure = extras.disable_ssl === undefined ? port === 465 : !extras.disable_ssl && port !== 25 && port !== 587;

  // The socket is ours, so that stopping the task closes it.
  const socket = connect({ host, port, signal: context.signal, timeout: CONNECT_TIMEOUT_MS });
  context.onEnd(() => socket.destroy());
  const giveUp = (): unknown => socket.destroy(new Error(`${host}:${port} does not answer`));
  await once(socket.once("timeout", giveUp), "connect").catch((error) =>
    Promise.reject(unreachable(connection, error)),
  );
  // nodemailer hears of errors through its own listeners, once it has added them.
  socket.off("timeout", giveUp).on("error", () => undefined);
  return createTransport({
    connection: socket,
    host,
    port,
    secure,
    ignoreTLS: extras.disable_tls,
    // A password is never sent in the clear unless the connection says so.
    requireTLS: !secure && !extras.disable_tls && Boolean(user),
    tls: { rejectUnauthorized: extras.ssl_context !== "none", ca: extras.ca },
    auth: user ? { user, pass } : undefined,
    disableUrlAccess: true,
  });
}

export async function checkSmtp(context: HookContext, id: string): Promise<void> {
  const connection = await context.connection(id);
  await (await openTransport(context, connection))
    .verify()
    .catch((error) => Promise.reject(unreachable(connection, error)));
}

export const email = executor(Args, async (args, task): Promise<EmailResult> => {
  const { context, alert } = task;
  const connection = await connectionOfType(
    context,
    await task.render("connection", args.connection),
    SMTP_CONNECTION_TYPES,
  );
  const sender =
    extrasOf(connection, { from_email: Text }).from_email ??
    (connection.login?.includes("@") ? connection.login : undefined);
  const from = (await task.render("from", args.from)) ?? sender;
  if (!from) throw badConnection(connection, 'needs the extra "from_email", or give the operator a "from"');
  const message = {
    from,
    to: await task.render("to", args.to),
    cc: await task.render("cc", args.cc),
    bcc: await task.render("bcc", args.bcc),
    replyTo: await task.render("replyTo", args.replyTo),
    subject: await task.render("subject", args.subject ?? (alert && `[Dagwire] ${ALERT_HEADLINE}`)),
    html: await task.render("html", args.html, "html", ".html"),
    text: await task.render("text", args.text ?? (alert && args.html === undefined ? ALERT_BODY : undefined)),
    attachments: (await task.render("files", args.files))?.map((file) => ({ path: besideDag(task, file) })),
  };
  task.beforeActing?.();

  const sent = await (await openTransport(context, connection)).sendMail(message).catch((error) => {
    context.signal.throwIfAborted();
    throw new DagwireError(
      "UNAVAILABLE",
      `The mail was not sent through the connection ${connection.id}: ${messageOf(error)}`,
    );
  });
  const [accepted, rejected] = [sent.accepted?.map(String) ?? [], sent.rejected?.map(String) ?? []];
  context.log(`Sent to ${accepted.join(", ")}.`);
  if (rejected.length > 0) context.log.warn(`The server refused ${rejected.join(", ")}.`);
  return { messageId: sent.messageId, accepted, rejected };
});
