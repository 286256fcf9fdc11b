// Playwright drives only its own build of Firefox, so the released one is driven through WebDriver.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { installed } from "../services/support/programs.js";
import { freePort } from "../support/ports.js";

const ELEMENT_KEY = "element-6066-11e4-a52e-4f735466cecf";
const OFFLINE_PREFERENCES = {
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.newtabpage.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "toolkit.telemetry.enabled": false,
  // Whatever service is left cannot look up a name, by itself or through a proxy.
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
};

/** A headless Firefox for the length of the test. Its elements are found by XPath, and waited for. */
export async function launchFirefox() {
  const [port, binary] = [await freePort(), installed("firefox/bin/FirefoxApp/firefox")];
  const driver = spawn(installed("firefox/bin/geckodriver"), ["--port", `${port}`, "--websocket-port", "0"], {
    stdio: "ignore",
    env: { ...process.env, MOZ_CRASHREPORTER_DISABLE: "1" },
  });
  const exited = once(driver, "exit");
  onTestFinished(async () => {
    driver.kill();
    await exited;
  });

  async function send(method: string, path: string, body?: object) {
    const headers = { "content-type": "application/json" };
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, headers, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }
  await expect.poll(() => send("GET", "/status")).toMatchObject({ ready: true });
  const options = { binary, args: ["-headless", "-width", "1366", "-height", "860"], prefs: OFFLINE_PREFERENCES };
  const { sessionId } = await send("POST", "/session", {
    capabilities: { alwaysMatch: { "moz:firefoxOptions": options } },
  });
  const session = `/session/${sessionId}`;
  onTestFinished(() => send("DELETE", session));

  async function sendTo(xpath: string, method: string, command: string, body?: object) {
    const element = await send("POST", `${session}/element`, { using: "xpath", value: xpath });
    return send(method, `${session}/element/${element[ELEMENT_KEY]}/${command}`, body);
  }
  const act = (xpath: string, command: string, body = {}) =>
    expect.poll(() => sendTo(xpath, "POST", command, body)).toBeNull();
  return {
    goto: (url: string) => send("POST", `${session}/url`, { url }),
    url: () => send("GET", `${session}/url`),
    reload: () => send("POST", `${session}/refresh`, {}),
    click: (xpath: string) => act(xpath, "click"),
    type: (xpath: string, text: string) => act(xpath, "value", { text }),
    shows: (xpath: string, text: string | RegExp) =>
      expect.poll(async () => (await sendTo(xpath, "GET", "text")).replace(/\s+/g, " ")).toMatch(text),
  };
}
