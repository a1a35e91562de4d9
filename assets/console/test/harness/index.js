import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { startBot } from "./bot.js";
import { host, openBrowser } from "./browser.js";
import { startModel } from "./model.js";
import { screenshots } from "./screenshots.js";

export { noBrowser } from "./browser.js";
export { connectNapCat } from "./napcat.js";

export const password = "correct horse";
export const markup = "<script>alert(1)</script><img src=x onerror=alert(2)>";

/** Settings for a bot whose wizard is done. */
export const configured = (model) => `
[console]
setup_done = true
[providers.mock]
base_url = "${model.url}"
api_keys = ["${model.key}"]
[models]
high = ["mock/mock-large"]
`;

/** Gives the tests of a suite one bot, model and browser. A browser error fails the test that caused it. */
export function useConsole(settings = () => "") {
  const started = [];
  let browser;
  const ui = {
    /** Stops `part` when the suite ends. */
    keep(part) {
      started.unshift(part);
      return part;
    },
    open: (hash) => ui.page.goto(`http://${host}:${ui.bot.port}/${hash}`),
    field: (label) => ui.page.getByLabel(label, { exact: true }),
    press: (name) => ui.page.getByRole("button", { name, exact: true }).click(),
    see: (text) => ui.page.getByText(text).filter({ visible: true }).first().waitFor(),
    problem: () => ui.page.getByRole("alert").innerText(),
    shots: (name) => screenshots(ui.page, name),
    /** Changes a setting behind the page's back, and gives the status. */
    set: (path, value) =>
      ui.page.evaluate(
        (body) =>
          fetch("api/settings", {
            method: "PATCH",
            headers: { "X-Kumquat": "1", "Content-Type": "application/json" },
            body,
          }).then((answer) => answer.status),
        JSON.stringify({ changes: [{ path, value }] }),
      ),
    async typeNewPassword(first, second = first) {
      await ui.field("New password").fill(first);
      await ui.field("Type it again").fill(second);
    },
    async signUp() {
      await ui.open(`#setup=${ui.bot.setupCode}`);
      await ui.typeNewPassword(password);
      await ui.press("Set password");
      await ui.field("Log out").waitFor();
    },
  };

  beforeAll(async () => {
    ui.model = ui.keep(await startModel());
    ui.bot = ui.keep(await startBot(settings(ui.model)));
    browser = ui.keep(await openBrowser());
    ui.page = browser.page;
  });
  afterEach(() => expect(browser.errors.splice(0)).toEqual([]));
  afterAll(async () => {
    for (const part of started) await part.stop();
  });
  return ui;
}
