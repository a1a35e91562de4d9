import { beforeAll, describe, expect, test } from "vitest";
import { configured, connectNapCat, markup, noBrowser, useConsole } from "./harness/index.js";

describe.skipIf(noBrowser)("conversations", () => {
  const ui = useConsole(
    (model) =>
      `${configured(model)}[adapter]\ntoken = "adapter-token"\n[chat]\nturns_per_minute = 0\n[access]\nblacklist = ["333333"]\n`,
  );
  const lastTrace = () => ui.page.getByRole("button", { name: "Trace", exact: true }).last().click();
  const lines = () => ui.page.locator(".line").count();
  let qq;
  beforeAll(() => ui.signUp());

  test("opens a chat from the overview, and a reply's trace in one click", async () => {
    await ui.open("#/conversations");
    await ui.see("No conversations yet");
    qq = ui.keep(await connectNapCat(`ws://localhost:${ui.bot.port}/onebot/v11/ws`, "adapter-token"));
    for (let i = 0; i < 160; i++) qq.say(222222, i === 40 ? `钥匙在花盆下 ${markup}` : `闲聊第 ${i} 句`, markup);
    qq.say(111111, "周六早上八点北门集合", "阿青");
    ui.model.reply = "钥匙在**花盆**下面呀";
    qq.mention(222222, `钥匙放在哪里了 ${markup}`);
    await expect.poll(() => qq.sent.length).toBe(1);
    await ui.open("#/");
    await ui.page.getByRole("table").locator('a[href$="group%3A222222"]').click();
    await ui.see("Not addressed to it");
    await ui.see(`${markup} ·`);
    await lastTrace();
    for (const text of ["Mentioned", "900 tokens in (67% cached)", "钥匙在**花盆**下面呀", "Differs from its words"])
      await ui.see(text);
    expect(await ui.page.locator("details", { hasText: "What it recalled" }).innerText()).toContain(
      `钥匙在花盆下 ${markup}`,
    );
    await ui.page.getByText("Tools offered").click();
    await ui.see("Always offered");
    await ui.press("Close");
  });

  test("says why there was no answer", async () => {
    ui.model.reply = "<SILENCE>";
    qq.mention(222222, "算了，没事");
    await ui.see("It chose to stay silent");
    ui.model.key = "sk-changed";
    qq.mention(222222, "还在吗");
    await ui.see("The provider refused the key");
    await ui.shots("conversations");
  });

  test("scrolls back, and jumps to a search hit", async () => {
    const before = await lines();
    await ui.page.getByRole("log").evaluate((log) => log.scrollTo(0, 0));
    await expect.poll(lines).toBe(before + 50);
    expect(await ui.page.getByRole("log").evaluate((log) => log.scrollTop)).toBeGreaterThan(1000);
    await ui.field("Search messages").fill("花盆下 <script>");
    await ui.page.locator("mark").click();
    await ui.page.locator(".hit").waitFor();
    expect(await ui.page.locator(".hit .bubble").innerText()).toBe(`钥匙在花盆下 ${markup}`);
    await ui.page.getByRole("link", { name: "Back to the newest" }).click();
    await ui.see("还在吗");
  });

  test("says that a group which is off called, and not what it said", async () => {
    qq.mention(333333, "不该被保存");
    await ui.open("#/conversations/group%3A333333");
    await ui.see("(Called the bot; the text was not kept)");
    await ui.see("This group is off");
    expect(await ui.page.locator("body").innerText()).not.toContain("不该被保存");
    await ui.shots("conversations-off");
  });
});
