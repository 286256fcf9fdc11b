import * as v from "valibot";
import { type Connection, DagwireError, isJsonObject, type Json } from "../../sdk/contract/index.js";
import { ALERT_BODY } from "./alert-text.js";
import { executor, type OperatorTask } from "./executor.js";
import {
  badConnection,
  baseUrlOf,
  connectionOfType,
  extrasOf,
  type HookContext,
  unreachable,
} from "./hooks/connection.js";
import { isFullUrl } from "./hooks/http.js";
import { describeReply, type Reply, retryingFetch } from "./hooks/retrying-fetch.js";
import { openTransport, type Send } from "./hooks/transport/index.js";
import { Amount, Proxies } from "./hooks/transport/settings.js";
import { withTimeout } from "./hooks/transport/timeout.js";
import { renderArgument } from "./render.js";

export const SLACK_CONNECTION_TYPES = ["slackwebhook", "slack_webhook", "slack"];

/** What to do about the reasons that Slack gives. */
const FIXES: [RegExp, string][] = [
  [
    /^(no_service(_id)?|no_active_hooks|invalid_token|no_team|team_disabled)$/,
    "The webhook is wrong, revoked or disabled: put a new one in the connection",
  ],
  [
    /^(channel_not_found|channel_is_archived|user_not_found)$/,
    "Use a webhook whose channel exists and is not archived",
  ],
  [
    /^(action_prohibited|posting_to_general_channel_denied)$/,
    "Ask the workspace's admin to let this webhook post there",
  ],
  [
    /^(invalid_(payload|blocks\w*|attachments)|no_text|too_many_attachments)$/,
    "Check the rendered message: a block's text needs 1 to 3,000 characters",
  ],
];

const Text = v.optional(v.string());
const Parts = v.optional(v.array(v.custom<Json>(isJsonObject, "must be an object")));
const Args = v.strictObject({
  text: Text,
  blocks: Parts,
  attachments: Parts,
  channel: Text,
  username: Text,
  iconEmoji: Text,
  iconUrl: Text,
  connection: v.optional(v.string(), "slack_default"),
});

const DEFAULT_TIMEOUT_SECONDS = 30;
/** Airflow's older forms saved the fields under a prefix. */
const EXTRAS = {
  proxy: v.optional(Proxies),
  timeout: v.optional(Amount),
  extra__slackwebhook__proxy: v.optional(Proxies),
  extra__slackwebhook__timeout: v.optional(Amount),
};

/** The timeout is for each try, so that it does not cut short the wait for a rate limit. */
function transportOf(context: HookContext, connection: Connection): Send {
  const extras = extrasOf(connection, EXTRAS);
  const timeout = extras.timeout ?? extras.extra__slackwebhook__timeout ?? DEFAULT_TIMEOUT_SECONDS;
  const send = openTransport(context, {
    owner: `the connection ${connection.id}`,
    proxies: extras.proxy ?? extras.extra__slackwebhook__proxy,
    bundleFromEnv: false,
  });
  return (url, request) => send(url, { ...request, signal: withTimeout(context.signal, timeout) });
}

/** As in Airflow, the password is the webhook's URL, or the part of it that follows the host. */
async function post(context: HookContext, id: string, message: object): Promise<Reply> {
  const connection = await connectionOfType(context, id, [...SLACK_CONNECTION_TYPES, "http", "https"]);
  const { host, schema } = connection;
  const password = connection.password?.trim();
  if (!password) throw badConnection(connection, "needs the webhook's URL as its password");
  if (/^xox[a-z][-.]/.test(password))
    throw badConnection(connection, "holds an API token, and this needs an incoming webhook's URL");
  const base = baseUrlOf(
    { ...connection, host: host || "hooks.slack.com/services" },
    schema === "http" ? schema : "https",
  );
  const url = new URL(isFullUrl(password) ? password : base.href + password.replace(/^\//, ""));
  const request = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(message),
    signal: context.signal,
  };
  const send = transportOf(context, connection);
  // Only a rate limit proves that the message was not posted.
  return retryingFetch(url, request, { statuses: [429], unanswered: false }, send).catch((error) => {
    context.signal.throwIfAborted();
    throw unreachable(connection, error);
  });
}

function refusal(reply: Reply): DagwireError {
  const fix = FIXES.find(([reason]) => reason.test(reply.text.trim()))?.[1];
  return new DagwireError(
    "UNAVAILABLE",
    `Slack refused the message with ${describeReply(reply)}${fix ? `. ${fix}.` : ""}`,
  );
}

/** Posts nothing: a live webhook answers an empty message with 400, and a dead one with 403, 404 or 410. */
export async function checkSlack(context: HookContext, id: string): Promise<void> {
  const reply = await post(context, id, {});
  if (reply.status !== 400 && reply.status !== 200) throw refusal(reply);
}

function renderField(task: OperatorTask, name: string, item: Json): Promise<unknown> {
  const isUrl = /(^|_)(url|link|icon)$/.test(name) && typeof item === "string" && isFullUrl(item);
  return isUrl ? renderArgument(task, name, item, "url") : renderBlock(task, item);
}

/** Only the text of a `mrkdwn` object is markup. Without `verbatim`, Slack would turn a value's "@channel" into a mention. */
async function renderBlock(task: OperatorTask, block: Json): Promise<unknown> {
  if (Array.isArray(block)) return Promise.all(block.map((item) => renderBlock(task, item)));
  if (!isJsonObject(block)) return renderArgument(task, "blocks", block, "data");
  if (block.type === "mrkdwn") {
    const text = await renderArgument(task, "blocks", block.text, "slack");
    return { ...(text !== block.text && { verbatim: true }), ...block, text };
  }
  if (block.type === "markdown") return { ...block, text: await renderArgument(task, "blocks", block.text, "slack") };
  const fields = Object.entries(block).map(async ([name, item]) => [name, await renderField(task, name, item)]);
  return Object.fromEntries(await Promise.all(fields));
}

/** In an attachment, these fields and the `value` of each of its `fields` are markup. */
const ATTACHMENT_MARKUP = /^(text|pretext|fallback|title|footer|value)$/;

async function renderAttachment(task: OperatorTask, part: Json): Promise<unknown> {
  if (Array.isArray(part)) return Promise.all(part.map((item) => renderAttachment(task, item)));
  if (!isJsonObject(part)) return part;
  const fields = Object.entries(part).map(async ([name, item]) => {
    if (name === "fields") return [name, await renderAttachment(task, item)];
    if (!ATTACHMENT_MARKUP.test(name)) return [name, await renderField(task, name, item)];
    return [name, await renderArgument(task, "attachments", item, "slack")];
  });
  return Object.fromEntries(await Promise.all(fields));
}

export const slack = executor(Args, async (args, task) => {
  const text = await task.render("text", args.text ?? (task.alert && ALERT_BODY), "slack");
  const blocks = args.blocks && task.report("blocks", await renderBlock(task, args.blocks));
  const attachments = args.attachments && task.report("attachments", await renderAttachment(task, args.attachments));
  if (!text && !args.blocks?.length && !args.attachments?.length)
    throw new DagwireError("INVALID_INPUT", "A Slack message needs text, blocks or attachments.");
  const connection = await task.render("connection", args.connection);
  const message = {
    text,
    blocks,
    attachments,
    channel: await task.render("channel", args.channel),
    username: await task.render("username", args.username),
    icon_emoji: await task.render("iconEmoji", args.iconEmoji),
    icon_url: await task.render("iconUrl", args.iconUrl),
  };
  task.beforeActing?.();
  const reply = await post(task.context, connection, message);
  if (reply.status !== 200) throw refusal(reply);
  task.context.log("Posted to Slack.");
});
