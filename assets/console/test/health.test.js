import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { configured, markup, noBrowser, useConsole } from "./harness/index.js";

describe.skipIf(noBrowser)("health and logs", () => {
  const ui = useConsole(configured);
  const pushes = [];
  let address;

  beforeAll(async () => {
    const server = createServer(async (request, response) => {
      pushes.push(await json(request));
      response.writeHead(pushes.length === 2 ? 503 : 200).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    ui.keep({ stop: () => server.close().closeAllConnections() });
    address = `http://127.0.0.1:${server.address().port}/hush`;
    await ui.signUp();
  });

  test("adds a webhook and tests it", async () => {
    await ui.open("#/health/notify");
    await ui.field("Name of a new entry").fill(markup);
    await ui.press("Add");
    await ui.page.getByLabel("Push address").first().fill(address);
    await ui.press("Save");
    await ui.press(`Test ${markup}`);
    await ui.see("look at your phone");
    expect(pushes[0].text).toContain("测试");
    await ui.shots("health-notify");
  });

  test("shows an incident on the overview, in a check-up, and afterwards in the history", async () => {
    expect(await ui.set(["alerts", "low_disk_mib"], 2_000_000_000)).toBe(200);
    await ui.open("#/");
    await ui.see("Disk nearly full");
    await ui.open("#/health");
    await ui.press("Check now");
    await ui.see("mock/mock-large answers");
    await ui.see("The database is intact");
    await ui.see("Failed");
    await ui.shots("health");
    await expect.poll(() => pushes.length).toBe(3);
    await ui.press("Dismiss");
    await ui.open("#/health/history");
    await ui.see("Ended");
    await ui.shots("health-history");
  });

  test("follows and filters the log", async () => {
    await ui.open("#/logs");
    await ui.see(markup);
    await ui.shots("logs");
    await ui.field("Search the log").fill("KIND=disk_full");
    await expect.poll(() => ui.page.locator(".log-lines li").count()).toBe(1);
    await ui.set(["alerts", "low_disk_mib"], 1_900_000_000);
    await expect.poll(() => ui.page.locator(".log-lines li").count()).toBe(2);
    await ui.field("Level").selectOption("error");
    await ui.see("No line matches");
  });
});
