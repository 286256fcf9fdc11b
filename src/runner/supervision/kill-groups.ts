// The watchdog runs this, with groups written as `kill` takes them, once it has killed what a shell can reach.
import { endSessions } from "../../operators/command-sessions.js";
import { killGroup } from "../../operators/process-tree.js";

const [sessions = "", ...groups] = process.argv.slice(2);
await Promise.all(groups.map((group) => killGroup(-Number(group))));
await endSessions(sessions);
