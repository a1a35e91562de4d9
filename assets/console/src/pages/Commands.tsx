import { useState } from "preact/hooks";
import { Browser, Button, Dialog, Empty, Loaded, listAll, Page, say, setting, type Text, t, useLoad } from "../kit";
import { areas, RuleForm, RuleLevel, RuleSwitch, sourceOf } from "../parts/access";

interface Command {
  id: string;
  description: Text;
  plugin: string;
  name: string;
  usage: string;
  kind: string;
  words: string[];
  to_me: boolean;
  right: boolean;
  enabled: boolean;
  pm: number;
  default_pm: number;
  area: string;
  default_area: string;
  blacklist: string[];
  whitelist: string[];
  cooldown_seconds: number;
}

const kinds = (): Record<string, string> => ({
  fullmatch: t("整句相同", "Whole message"),
  command: t("开头是", "Starts with"),
  prefix: t("开头是，后接内容", "Starts with, then more"),
  suffix: t("结尾是", "Ends with"),
  keyword: t("包含", "Contains"),
  regex: t("正则", "Pattern"),
  file: t("文件", "File"),
  message: t("每条消息", "Every message"),
  meta: t("事件", "Event"),
});

const kindOf = ({ kind }: Command) => kinds()[kind] ?? kind;

const triggerOf = (command: Command) =>
  [kindOf(command), command.words.join(" / ")].filter(Boolean).join(t("：", ": "));

const rulePath = ({ id }: Command) => ["commands", "rules", id];

function limitsOf(command: Command): string[] {
  const { area, default_area, to_me, cooldown_seconds, blacklist, whitelist } = command;
  const places = [...new Set([area, default_area])].flatMap((key) => (key !== "ALL" && areas[key]) || []);
  return [
    !setting(["plugins", command.plugin, "enabled"], true) && t("插件已关闭", "Its plugin is off"),
    places.length > 1 ? t("哪里都不能用", "Works nowhere") : places[0] && say(places[0]),
    to_me && t("需要 @", "Needs a mention"),
    cooldown_seconds > 0 && t(`冷却 ${cooldown_seconds} 秒`, `Cooldown ${cooldown_seconds} s`),
    blacklist.length > 0 && t(`黑名单 ${blacklist.length}`, `Blacklist: ${blacklist.length}`),
    whitelist.length > 0 && t(`白名单 ${whitelist.length}`, `Whitelist: ${whitelist.length}`),
  ].filter((limit) => typeof limit === "string");
}

export default function Commands() {
  const commands = useLoad(() => listAll<Command>("commands"));
  const [editing, setEditing] = useState<Command>();
  const close = () => setEditing(undefined);
  const rule = (command: Command) => ({ name: command.id, path: rulePath(command), onSaved: commands.reload });
  return (
    <Page
      title={t("命令", "Commands")}
      help={t(
        "命中命令的消息直接执行，不经过 AI。修改立即生效。",
        "A message that matches one runs it, without the AI. Changes apply at once.",
      )}
    >
      <Loaded from={commands}>
        {(rows) => (
          <Browser
            rows={rows}
            search={t("搜索命令", "Search commands")}
            words={({ id, usage, words, description }) =>
              [id, usage, ...words, description.zh, description.en].join(" ")
            }
            filters={[
              [t("全部来源", "All sources"), sourceOf],
              [t("全部触发方式", "All triggers"), kindOf],
              [t("全部状态", "All states"), ({ enabled }) => (enabled ? t("已启用", "On") : t("已关闭", "Off"))],
            ]}
            columns={[
              [t("命令", "Command"), (command) => <Summary command={command} />],
              [
                t("来源", "Source"),
                (command) => (
                  <div>
                    {sourceOf(command)}
                    <span class="help">{limitsOf(command).join(" · ")}</span>
                  </div>
                ),
              ],
              [
                t("谁能用", "Who may use it"),
                (command) =>
                  command.right ? (
                    t("所有人", "Everyone")
                  ) : (
                    <RuleLevel {...rule(command)} level={command.pm} declared={command.default_pm} />
                  ),
              ],
              [
                t("启用", "On"),
                (command) =>
                  command.right ? t("始终", "Always") : <RuleSwitch {...rule(command)} enabled={command.enabled} />,
              ],
              [
                "",
                (command) => !command.right && <Button onClick={() => setEditing(command)}>{t("更多", "More")}</Button>,
              ],
            ]}
            empty={<Empty icon="terminal" title={t("还没有命令", "No commands yet")} />}
          />
        )}
      </Loaded>
      {editing && (
        <Dialog wide title={editing.usage || editing.name} onClose={close}>
          <p class="muted">{triggerOf(editing)}</p>
          <RuleForm path={rulePath(editing)} onSaved={() => commands.reload().then(close)} />
          <div class="row end">
            <Button onClick={close}>{t("关闭", "Close")}</Button>
          </div>
        </Dialog>
      )}
    </Page>
  );
}

const Summary = ({ command }: { command: Command }) => (
  <>
    {command.usage || command.name}
    <span class="help clamp">{say(command.description)}</span>
    <span class="help clamp">{triggerOf(command)}</span>
  </>
);
