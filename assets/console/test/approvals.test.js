import { beforeAll, describe, expect, test } from "vitest";
import { configured, markup, noBrowser, useConsole } from "./harness/index.js";

describe.skipIf(noBrowser)("approvals", () => {
  const ui = useConsole(configured);
  beforeAll(() => ui.signUp());

  async function submit(name, args) {
    const body = JSON.stringify({ name, arguments: args });
    const headers = { "X-Kumquat": "1", "Content-Type": "application/json" };
    await ui.page.evaluate(async (init) => void (await fetch("api/tools/call", init)), {
      method: "POST",
      headers,
      body,
    });
  }

  async function call(name, args) {
    await submit(name, args);
    await ui.page.reload();
  }

  test("shows a call exactly, and runs it once approved", async () => {
    await ui.open("#/approvals");
    await ui.see("Nothing to decide");
    await call("send_message_by_ai", { user_id: "30003", text: `${markup}\u202e` });
    await ui.see(`${markup}⟦U+202E⟧`);
    await ui.press("Approve");
    await ui.see("已发送");
  });

  test("denies a call", async () => {
    await call("send_message_by_ai", { user_id: "30003", text: "晚安" });
    await ui.open("#/");
    await ui.page.getByRole("status").filter({ hasText: "waiting for approval" }).getByRole("link").click();
    await ui.press("Deny");
    await ui.see("Denied");
  });

  test("gives an answer to the model", async () => {
    await call("ask_user", { question: "喝什么？", options: ["红茶", "豆浆"] });
    await ui.field("Your answer").fill("2");
    await ui.shots("approvals");
    await ui.press("Answer");
    await expect.poll(() => JSON.stringify(ui.model.requests)).toContain("豆浆");
  });

  const letter = (text) => ["send_message_by_ai", { user_id: "30003", text }];
  const approveButtons = () => ui.page.getByRole("button", { name: "Approve", exact: true });

  async function waiting() {
    const { items } = await ui.page.evaluate(async () => (await fetch("api/approvals")).json());
    return items.filter((item) => item.state === "pending").map((item) => item.text.match(/letter \w+/)[0]);
  }

  /** Rests the pointer on the first button that can be pressed. */
  async function aim() {
    await approveButtons().first().click({ trial: true });
    await approveButtons().first().hover();
  }

  async function clickInPlace() {
    await ui.page.mouse.down();
    await ui.page.mouse.up();
    await ui.page.waitForTimeout(300);
  }

  test("a double click approves one request", async () => {
    await submit(...letter("letter one"));
    await call(...letter("letter two"));
    await aim();
    await clickInPlace();
    await clickInPlace();
    expect(await waiting()).toHaveLength(1);
  });

  test("a new request does not take the place of the one being read", async () => {
    await call(...letter("letter three"));
    await ui.see("letter three");
    await aim();
    await submit(...letter("letter unread"));
    await ui.see("letter unread");
    await approveButtons().last().click({ trial: true });
    await aim();
    await clickInPlace();
    expect(await waiting()).toEqual(["letter unread", "letter three"]);
  });

  test("a card that has just come or moved takes no click", async () => {
    await submit(...letter("letter late"));
    const disabledOnArrival = await ui.page.waitForFunction(() => {
      const card = [...document.querySelectorAll(".card")].find((card) => card.textContent.includes("letter late"));
      return card && [...card.querySelectorAll("button")].map((button) => button.disabled);
    });
    expect(await disabledOnArrival.jsonValue()).toEqual([true, true]);
    await approveButtons().last().click({ trial: true });
    await approveButtons().first().click();
    await expect.poll(() => approveButtons().last().isDisabled()).toBe(true);
  });
});
