import {
  Braces,
  Cable,
  Database,
  Gauge,
  History,
  KeyRound,
  type LucideIcon,
  Mail,
  ScrollText,
  Server,
  UserCheck,
  Variable,
  Workflow,
} from "lucide-react";
import type { ComponentType } from "react";
import { AssetsPage } from "../assets/assets-page.js";
import { ApprovalsPage } from "../browse/approvals-page.js";
import { AuditPage } from "../browse/audit-page.js";
import { ConnectionsPage } from "../browse/connections-page.js";
import { MessagesPage } from "../browse/messages-page.js";
import { PoolsPage } from "../browse/pools-page.js";
import { TokensPage } from "../browse/tokens-page.js";
import { VariablesPage } from "../browse/variables-page.js";
import { WorkersPage } from "../browse/workers-page.js";
import { XComsPage } from "../browse/xcoms-page.js";
import { DagsPage } from "../dags/dags-page.js";
import { RunsPage } from "../runs/runs-page.js";

export interface Section {
  name: string;
  path: string;
  icon: LucideIcon;
  /** The field of `Query` that a token must be able to use. */
  query: string;
  page: ComponentType;
}

/** The sidebar's entries, under their headings. */
export const SECTIONS: Record<string, Section[]> = {
  "": [
    { name: "DAGs", path: "/", icon: Workflow, query: "dags", page: DagsPage },
    { name: "Runs", path: "/runs", icon: History, query: "runs", page: RunsPage },
    { name: "Approvals", path: "/approvals", icon: UserCheck, query: "approvals", page: ApprovalsPage },
  ],
  Browse: [
    { name: "Assets", path: "/browse/assets", icon: Database, query: "assets", page: AssetsPage },
    { name: "XComs", path: "/browse/xcoms", icon: Braces, query: "xcoms", page: XComsPage },
    { name: "Messages", path: "/browse/messages", icon: Mail, query: "messages", page: MessagesPage },
    { name: "Pools", path: "/browse/pools", icon: Gauge, query: "pools", page: PoolsPage },
    { name: "Workers", path: "/browse/workers", icon: Server, query: "workers", page: WorkersPage },
  ],
  Admin: [
    { name: "Connections", path: "/admin/connections", icon: Cable, query: "connections", page: ConnectionsPage },
    { name: "Variables", path: "/admin/variables", icon: Variable, query: "variables", page: VariablesPage },
    { name: "Tokens", path: "/admin/tokens", icon: KeyRound, query: "tokens", page: TokensPage },
    { name: "Audit log", path: "/admin/audit", icon: ScrollText, query: "auditEntries", page: AuditPage },
  ],
};
