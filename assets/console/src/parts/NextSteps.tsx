import { Button, href, Notice, say, setting, settingList, settings, type Text, type Tone, t } from "../kit";
import { isConnected, type OneBot } from "./Accounts";
import { FileProblems } from "./FileProblems";

interface Props {
  onebot: OneBot;
  models: { id: string; problem?: Text }[];
  persona: string;
  /** Messages in the outbox. */
  waiting: number;
  undecided: boolean;
  /** No incident is open. */
  calm: boolean;
}

/** What keeps the bot from answering, worst first, each with a way to put it right. */
export function NextSteps({ onebot, models, persona, waiting, undecided, calm }: Props) {
  const steps: { tone: Tone; title: string; help: string; to: string[] }[] = [];
  const add = (tone: Tone, title: string, help: string, ...to: string[]) => steps.push({ tone, title, help, to });

  if (settingList("models", "high").length === 0) {
    add(
      "bad",
      t("还没有模型", "No model is set"),
      t("选一个服务商并填入密钥，它才会说话。", "Pick a provider and paste a key, so that it can talk."),
      "model",
    );
  }
  for (const { id, problem } of models) {
    if (problem) add("bad", t(`${id} 上次调用失败`, `The last call to ${id} failed`), say(problem), "model");
  }
  if (!isConnected(onebot)) {
    const refusal = onebot.refusals[0];
    const help = refusal
      ? say(refusal.reason)
      : t(
          "请确认 NapCat 在运行，并且填好了地址和令牌。",
          "Check that NapCat is running and has the address and token.",
        );
    const queued = waiting ? t(` ${waiting} 条消息在等待发送。`, ` Messages waiting to be sent: ${waiting}.`) : "";
    add("warn", t("QQ 没有连上", "QQ is not connected"), help + queued, "qq");
  }
  for (const { id, connected, online } of onebot.accounts) {
    if (connected && online === false)
      add(
        "bad",
        t(`QQ ${id} 掉线了`, `QQ ${id} is logged out`),
        t("请到 NapCat 里重新登录。", "Log in again in NapCat."),
        "qq",
      );
  }
  if (!setting(["chat", "enabled"], true)) {
    add(
      "warn",
      t("AI 已关闭", "AI is switched off"),
      t("打开之前，它不会回复。", "It will not answer until you switch it on."),
      "settings",
      "chat",
    );
  }
  if (isConnected(onebot) && !setting(["access", "all_groups"], true) && settingList("access", "groups").length === 0) {
    add(
      "warn",
      t("还没有勾选群", "No group is ticked"),
      t("它现在不会在任何群里说话。", "It stays silent in every group."),
      "qq",
      "groups",
    );
  }
  if (settingList("masters").length === 0) {
    add(
      "warn",
      t("还没有主人", "There is no master"),
      t(
        "填上你的 QQ 号，才能收到好友申请和入群邀请。",
        "Add your QQ number to receive friend requests and invitations.",
      ),
      "settings",
    );
  }
  if (undecided) {
    add(
      "plain",
      t("有请求在等待审批", "A request is waiting for approval"),
      t("例如好友申请，或它想执行的操作。", "Such as a friend request, or something that it wants to do."),
      "approvals",
    );
  }

  return (
    <>
      <FileProblems />
      {steps.map(({ tone, title, help, to }) => (
        <Notice
          key={title}
          tone={tone}
          title={title}
          action={<Button href={href(...to)}>{t("去处理", "Fix it")}</Button>}
        >
          {help}
        </Notice>
      ))}
      {calm && steps.length === 0 && !settings.value.problem && (
        <Notice tone="ok" title={t("一切正常", "All is well")}>
          {t(
            `${persona}在线。在群里 @ 它，或者私聊它。`,
            `${persona} is online. Mention it in a group, or message it privately.`,
          )}
        </Notice>
      )}
    </>
  );
}
