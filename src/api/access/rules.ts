// Who may use each field. A field that is not here is refused to everyone.
// Which DAGs and runs a token sees is decided where rows are read, in `resolvers/reads`.
import { actingAs } from "./grants.js";
import type { Principal, Role } from "./principal.js";

export interface Rule {
  roles: readonly Role[];
  /** It concerns the whole installation, so a token limited to some DAGs is refused. */
  unlimitedOnly?: boolean;
  runTokens?: boolean;
}

const admin: Rule = { roles: ["ADMIN"] };
const author: Rule = { roles: ["AUTHOR", ...admin.roles] };
const operator: Rule = { roles: ["OPERATOR", ...author.roles] };
const viewer: Rule = { roles: ["VIEWER", ...operator.roles] };
const watcher: Rule = { ...viewer, runTokens: true };
/** Any valid token: for a type, whoever was let through the field that returned it. */
export const anyone: Rule = { roles: ["WORKER", ...viewer.roles], runTokens: true };

const unlimited = (rule: Rule): Rule => ({ ...rule, unlimitedOnly: true });
const fields = (type: string, names: string): string[] => names.split(" ").map((name) => `${type}.${name}`);
const types = (names: string): string[] => names.split(" ");
const listed = (names: string): string[] => types(names).flatMap((name) => [name, `${name}Connection`, `${name}Edge`]);

const GRANTS: [Rule, ...string[][]][] = [
  [anyone, ["Query.viewer"], types("Viewer Grant PageInfo UserError")],
  [
    watcher,
    fields("Query", "run taskInstance events"),
    fields("Subscription", "events runEnded runsEnded taskLog taskOutputs taskProgress"),
  ],
  // The parts of a run. They are the bulk of all traffic, and only the fields above and below lead to them.
  [
    anyone,
    listed("Run TaskInstance XCom DagVersion"),
    types("Task TaskGroup Dependency DataInterval Label WaitReason TaskSummary TaskStateCount TaskError"),
    types("Progress Approval Attempt LogPage LogTime Output OutputPage Event EventBatch EventPage"),
  ],
  [
    viewer,
    fields("Query", "dag dags dagTags dagOwners importErrors runs runStatistics taskInstances approvals xcoms"),
    fields("Query", "backfill backfills schedule pools workers asset assets assetEvents lineage alerts messages"),
    fields("Run", "dag backfill"),
    fields("DagVersion", "commit build currentAt codeStored files file diff"),
    types("Lineage LineageAsset LineageEdge"),
    types("CodeFile VersionDiff FileChange OptionChange"),
    ["Subscription.changes", "Mutation.runTokenCreate"],
    listed("Dag ImportError Backfill NamedSchedule Asset AssetEvent Alert Message"),
    types("Schedule Grid GridColumn RunStatistics RunPeriod RunStateCount BackfillProgress Pool Worker Token"),
  ],
  [
    operator,
    fields(
      "Mutation",
      "dagPause dagUnpause runTrigger runsTrigger runCancel runsClear runsMark approvalAnswer messageSend",
    ),
    fields(
      "Mutation",
      "runsUpgrade runTeardownsStop assetEventPost backfillCreate backfillPause backfillUnpause backfillCancel",
    ),
    fields("Mutation", "scheduleSet schedulePause scheduleUnpause scheduleDelete"),
    types("TriggeredRun TaskChange StaleTask VersionMove UpgradeNote BackfillPreview BackfillInterval"),
  ],
  [unlimited(operator), fields("Query", "connection connections variable variables"), listed("Connection Variable")],
  [author, fields("Mutation", "deployPublish deployUpload dagPin dagUnpin"), ["DeployChange"]],
  [author, fields("Mutation", "dagRegister dagDelete runsDelete runsImport")],
  [
    unlimited(author),
    fields("Mutation", "poolSet poolDelete connectionSet connectionDelete connectionTest connectionsImport"),
    fields("Mutation", "variableSet variableDelete variablesImport"),
  ],
  [
    admin,
    fields("Query", "tokens auditEntries"),
    fields("Mutation", "tokenCreate tokenRevoke"),
    types("TokenConnection TokenEdge"),
    listed("AuditEntry"),
  ],
  [unlimited(admin), fields("Mutation", "historyPrune secretsReseal")],
];

/** By `Type.field`, or by `Type` for all its other fields. */
export const RULES: ReadonlyMap<string, Rule> = new Map(
  GRANTS.flatMap(([rule, ...names]) => names.flat().map((name) => [name, rule] as const)),
);

export function ruleFor(type: string, field: string): Rule | undefined {
  // A payload, such as `RunTriggerPayload`, has the rule of its mutation.
  const mutation = /^(\w)(\w+)Payload$/.exec(type);
  if (mutation) return RULES.get(`Mutation.${mutation[1]?.toLowerCase()}${mutation[2]}`);
  return RULES.get(`${type}.${field}`) ?? RULES.get(type);
}

/** Why the rule refuses this token; undefined if it does not. */
export function refusal(rule: Rule | undefined, principal: Principal): string | undefined {
  if (!rule) return "is open to no role";
  const { role, dagIds, runId } = actingAs(principal, rule.roles);
  if (runId !== null) return rule.runTokens ? undefined : "is not open to a token that watches one run";
  if (!rule.roles.includes(role)) return `needs the role ${rule.roles.join(" or ")}, and this token has ${role}`;
  return rule.unlimitedOnly && dagIds ? "is not open to a token that is limited to some DAGs" : undefined;
}

export function operationsOpenTo(principal: Principal): string[] {
  return [...RULES]
    .filter(([name, rule]) => /^(Query|Mutation|Subscription)\./.test(name) && !refusal(rule, principal))
    .map(([name]) => name);
}
