import { describe, expect, test } from "vitest";
import { connectNapCat, markup, noBrowser, password, useConsole } from "./harness/index.js";

describe.skipIf(noBrowser)("a first run", () => {
  const ui = useConsole();
  let napcat;

  test("sets a password, only from the setup link", async () => {
    await ui.open("");
    await ui.see("Open the setup link");
    await ui.shots("no-link");
    await ui.open(`#setup=${ui.bot.setupCode}`);
    await ui.typeNewPassword(password, "something else");
    expect(ui.page.url()).not.toContain(ui.bot.setupCode);
    await ui.press("Set password");
    expect(await ui.problem()).toContain("differ");
    await ui.shots("setup");
    await ui.page.reload();
    await ui.typeNewPassword(password);
    await ui.press("Set password");
    await ui.see("Choose a model");
  });

  test("explains a wrong key, and saves a right one with every group closed", async () => {
    await ui.page.getByRole("radio", { name: /other|custom/i }).check();
    await ui.field("API address").fill(ui.model.url);
    await ui.field("API key").fill("sk-wrong-key");
    await ui.field("Model name").fill("mock");
    await ui.press("Test and save");
    expect(await ui.problem()).toMatch(/key/i);
    expect(ui.bot.readConfig()).not.toContain("sk-wrong-key");

    await ui.field("API key").fill(ui.model.key);
    await ui.press("List models");
    await ui.press("mock-large");
    await ui.field("This model can see pictures").check();
    await ui.shots("wizard-model");
    await ui.press("Test and save");
    await ui.see("Waiting for NapCat");
    expect(ui.bot.readConfig()).toMatch(/^all_groups = false/m);
    expect(ui.bot.readConfig()).toMatch(/^vision = .*\/mock-large/m);
  });

  test("resumes after a reload, copies the token and explains a wrong one", async () => {
    await ui.page.reload();
    const address = await ui.field("Address").inputValue();
    await expect(connectNapCat(address, "wrong")).rejects.toThrow(/40[13]/);
    await ui.see("A connection failed");
    await ui.shots("wizard-qq");

    await ui.page.getByRole("button", { name: "Copy" }).last().click();
    await ui.see("Copied");
    const token = await ui.field("Token").inputValue();
    napcat = ui.keep(await connectNapCat(address, token));
    await ui.press("Continue");

    await ui.field("Your QQ number").press("ControlOrMeta+v");
    expect(await ui.field("Your QQ number").inputValue()).toBe(token);
  });

  test("makes the owner a master and sets the time zone", async () => {
    await ui.field("Your QQ number").fill("me");
    await ui.press("Save and continue");
    expect(await ui.problem()).toContain("not a QQ number");
    await ui.field("Your QQ number").fill("10001");
    await ui.shots("wizard-owner");
    await ui.press("Use this browser's: Europe/Berlin");
    await ui.press("Save and continue");
    await ui.see("Choose its groups");
    expect(ui.bot.readConfig()).toMatch(/^masters = .*10001/m);
    expect(ui.bot.readConfig()).toMatch(/^timezone = .Europe\/Berlin/m);
  });

  test("answers in a ticked group and not in another", async () => {
    await ui.page.getByRole("checkbox", { name: "周末爬山队" }).check();
    await ui.see("<script>alert(1)</script>");
    await ui.shots("wizard-groups");
    await ui.press("Save and continue");
    await ui.see("Cap what it spends");
    expect(await ui.field("Tokens a day for each group member").inputValue()).toBe("300,000");
    await ui.field("Tokens a day for the whole bot").fill("２,000,000");
    await ui.shots("wizard-budget");
    await ui.press("Save and continue");
    await ui.see("Have a first chat");
    expect(ui.bot.readConfig()).toMatch(/^day_tokens = 2000000/m);
    await ui.shots("wizard-chat");

    napcat.mention(222222, "anyone here?");
    napcat.mention(111111, "周六去哪座山？");
    await expect.poll(() => JSON.stringify(napcat.sent)).toContain(ui.model.reply);
    await ui.press("Hi! Who are you?");
    await ui.see(ui.model.reply);
    expect(napcat.sent.map((message) => String(message.group_id))).toEqual(["111111"]);
    expect(JSON.stringify(ui.model.requests)).not.toContain("anyone here?");
  });

  test("ends on an overview that notices QQ logging out", async () => {
    await ui.press("Finish");
    await ui.see("All is well");
    await ui.shots("overview");
    await ui.set(["alerts", "low_disk_mib"], 2_000_000_000);
    await ui.see("Disk nearly full");
    expect(await ui.page.getByText("All is well").count()).toBe(0);
    await ui.shots("overview-incident");
    await ui.set(["alerts", "low_disk_mib"], 0);
    napcat.heartbeat(false);
    await ui.see("QQ 20002 is logged out");
    await ui.page.getByRole("link", { name: "Fix it" }).click();
    await ui.see("Connect an account");
    await ui.see("Logged out");
    await ui.shots("qq");
  });

  test("changes the model without asking for the key again", async () => {
    await ui.open("#/model");
    await ui.press("List models");
    await ui.press("mock-small");
    expect(await ui.field("This model can see pictures").isChecked()).toBe(false);
    await ui.shots("model");
    await ui.press("Test and save");
    await expect.poll(ui.bot.readConfig).toMatch(/^high = .*\/mock-small/m);
    expect(ui.bot.readConfig()).toContain(ui.model.key);
    await ui.field("Model name").fill(markup);
    await ui.press("Test and save");
    await ui.see(markup);
  });
});
