import { Globe, LogOut, Menu, SunMoon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { useLive } from "../data/live.js";
import { signOut, useSession } from "../data/session.js";
import { PendingApprovals } from "../generated/documents.js";
import { formatNumber, inWords } from "../lib/format.js";
import { listTimeZones, THEMES, theme, timeZone } from "../lib/settings.js";
import { useStore } from "../lib/store.js";
import { IconButton } from "../ui/buttons.js";
import { SECTIONS } from "./sections.js";

function ApprovalCount(): ReactNode {
  const count = useLive(PendingApprovals, {}, ["TASK_INSTANCE"]).data?.approvals.totalCount;
  return count ? <span className="count">{formatNumber(count)}</span> : null;
}

function Settings(): ReactNode {
  const { viewer } = useSession();
  const zone = useStore(timeZone);
  // The hundreds of zones are rendered once they are wanted.
  const [zones, setZones] = useState([zone]);
  const listZones = (): void => setZones(listTimeZones());
  return (
    <div className="settings">
      <label>
        <Globe />
        <select
          aria-label="Time zone"
          value={zone}
          onFocus={listZones}
          onPointerEnter={listZones}
          onChange={(event) => timeZone.set(event.target.value)}
        >
          {zones.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      <label>
        <SunMoon />
        <select aria-label="Theme" value={useStore(theme)} onChange={(event) => theme.set(event.target.value)}>
          {THEMES.map((name) => (
            <option key={name} value={name}>
              {inWords(name)} theme
            </option>
          ))}
        </select>
      </label>
      <div className="viewer">
        <span className="stacked">
          <strong>{viewer.name}</strong>
          <small>{viewer.grants.map(({ role }) => inWords(role)).join(" and ")} role</small>
        </span>
        <IconButton icon={LogOut} label="Sign out" onClick={() => signOut()} />
      </div>
    </div>
  );
}

export function Sidebar(): ReactNode {
  const { viewer } = useSession();
  const [here] = useLocation();
  // On a narrow screen the sidebar is a menu.
  const [open, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  const isCurrent = (path: string): boolean =>
    path === "/" ? here === "/" || here.startsWith("/dags/") : here.startsWith(path);

  return (
    <header className="sidebar" data-open={open}>
      <a href="#main" className="skip button">
        Skip to content
      </a>
      <div className="brand">
        <a href="/" onClick={close}>
          <img src="/icon.svg" alt="" width={22} height={22} />
          Dagwire
        </a>
        <IconButton icon={Menu} label="Menu" aria-expanded={open} onClick={() => setOpen(!open)} />
      </div>
      <nav aria-label="Sections">
        {Object.entries(SECTIONS).map(([heading, all]) => {
          const sections = all.filter(({ query }) => viewer.operations.includes(`Query.${query}`));
          return (
            sections.length > 0 && (
              <div key={heading}>
                {heading && <p>{heading}</p>}
                {sections.map(({ name, path, icon: Icon, query }) => (
                  <a key={path} href={path} onClick={close} aria-current={isCurrent(path) ? "page" : undefined}>
                    <Icon />
                    {name}
                    {query === "approvals" && <ApprovalCount />}
                  </a>
                ))}
              </div>
            )
          );
        })}
      </nav>
      <Settings />
    </header>
  );
}
