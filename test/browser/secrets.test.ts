import { dag } from "dagwire";
import { expect, test } from "vitest";
import { button, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const lengths = dag("lengths", {}, (d) =>
  d.task("measure", {
    run: async (_, { connection, variable }) => [
      (await connection("db")).password?.length ?? 0,
      (await variable("pin", { default: "" })).length,
    ],
  }),
);

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [lengths] });
const measure = async () => (await dagwire.client.runs.wait(await dagwire.client.runs.trigger(lengths))).result;

async function open(path: string) {
  const page = await openPage(dagwire.linkTo(path));
  const dialog = page.getByRole("dialog");
  const edit = async (name: string, fields: Record<string, string>, meanwhile?: () => Promise<unknown>) => {
    await button(page, `Edit ${name}`).click();
    await dialog.waitFor();
    await meanwhile?.();
    for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
    await button(dialog, "Save").click();
  };
  const saved = () => dialog.waitFor({ state: "detached" });
  const refused = async (words: string) => {
    await shows(dialog.getByRole("alert"), words);
    await button(dialog, "Close").click();
  };
  return { page, dialog, edit, saved, refused };
}

test("a connection's dialog saves what was typed, and undoes nobody's change", async () => {
  const { connections } = dagwire.client;
  await connections.set("db", { type: "postgres", password: "old", description: "Two\nlines", extra: { a: 1, b: 2 } });
  const { page, dialog, edit, saved, refused } = await open("/admin/connections");
  await edit("db", { Password: "typed-anew", Host: "first", Extra: '{"b": null, "c": 3}' }, () =>
    dialog.getByLabel("Remove the password").check(),
  );
  await saved();
  expect(await connections.get("db")).toMatchObject({ description: "Two\nlines", extraKeys: ["a", "c"] });
  expect((await measure())[0]).toBe("typed-anew".length);

  await shows(region(page, "Connections"), "first");
  await edit("db", { Port: "1" }, () => connections.set("db", { host: "theirs" }));
  await refused("changed meanwhile");
  await shows(region(page, "Connections"), "theirs");
  await edit("db", { Port: "1" }, () => connections.delete("db"));
  await refused("deleted meanwhile");
  expect(await connections.get("db")).toBeNull();
});

test("a variable's dialog leaves alone what was not edited, and hides what becomes a secret", async () => {
  const { connections, variables } = dagwire.client;
  await connections.set("db", { type: "postgres" });
  await variables.set("pin", "sesame", { secret: true });
  for (const key of ["notes", "url", "word"]) await variables.set(key, "one\r\ntwo");
  const { page, edit, saved, refused } = await open("/admin/variables");
  for (const key of ["pin", "notes"]) {
    await edit(key, { Description: "Why" });
    await saved();
  }
  expect(await variables.get("notes")).toMatchObject({ value: "one\r\ntwo", description: "Why" });
  expect([(await variables.get("pin")).secret, (await measure())[1]]).toEqual([true, "sesame".length]);

  await edit("url", { Value: "postgres://bob:hunter-22@db/x" });
  await shows(region(page, "Variables"), "url Secret");
  await edit("word", { Value: "mine" }, () => variables.set("word", "theirs", { secret: true }));
  await refused("changed meanwhile");
  expect((await variables.get("word")).secret).toBe(true);
});
