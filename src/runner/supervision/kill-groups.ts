// The watchdog runs this, with groups written as `kill` takes them, once it has killed what a shell can reach.
import { killGroup } from "../../operators/process-tree.js";

await Promise.all(process.argv.slice(2).map((group) => killGroup(-Number(group))));
