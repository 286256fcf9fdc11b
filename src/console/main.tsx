import { createRoot } from "react-dom/client";
import { App } from "./app/app.js";
import { dropStrayClicks } from "./app/stray-clicks.js";
import { restoreSession } from "./data/session.js";
import { followLinks } from "./lib/address.js";
import { followHistory } from "./lib/scroll.js";
import { followTheme } from "./lib/settings.js";
import { followSearchKey } from "./ui/filters.js";

restoreSession();
followTheme();
followLinks();
followHistory();
dropStrayClicks();
followSearchKey();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
