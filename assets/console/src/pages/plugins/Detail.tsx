import { useEffect, useState } from "preact/hooks";
import {
  api,
  Badge,
  Button,
  Card,
  currentTab,
  Empty,
  fieldsAt,
  formatClock,
  go,
  href,
  Loaded,
  Notice,
  Page,
  refreshSettings,
  saveSettings,
  say,
  settings,
  Tabs,
  t,
  toast,
  usePoll,
} from "../../kit";
import { RuleForm, RuleSwitch } from "../../parts/access";
import { FileProblems } from "../../parts/FileProblems";
import { SchemaForm } from "../../schema/SchemaForm";
import { Code } from "./Code";
import { Delete } from "./Delete";
import { type Fault, type Plugin, placeOf, routeOf, State } from "./plugin";

export function Detail({ id }: { id: string }) {
  const load = usePoll(() => api.get<Plugin>(routeOf(id)), 3000);
  const plugin = load.data;
  const [deleting, setDeleting] = useState(false);

  async function restart() {
    const fresh = await api.post<Plugin>(`${routeOf(id)}/reload`);
    if (fresh.error) toast(t("没能加载", "It did not load"), "warn");
    else toast(t("已重新加载", "Reloaded"), "ok");
    await load.reload();
  }

  return (
    <Page
      title={plugin?.name || id}
      help={plugin && [plugin.description, plugin.version, plugin.author].filter(Boolean).join(" · ")}
      actions={
        <>
          {plugin && <State plugin={plugin} />}
          {plugin && <RuleSwitch name={id} path={["plugins", id]} enabled={plugin.enabled} onSaved={load.reload} />}
          {plugin?.enabled && <Button onClick={restart}>{t("重新加载", "Reload")}</Button>}
          {plugin && (
            <Button
              kind="quiet"
              icon="trash"
              label={t("删除插件", "Delete plugin")}
              onClick={() => setDeleting(true)}
            />
          )}
          <Button icon="back" href={href("plugins")} label={t("全部插件", "All plugins")} />
        </>
      }
    >
      <Loaded from={load}>{(plugin) => <Sections plugin={plugin} reload={load.reload} />}</Loaded>
      {deleting && <Delete id={id} onClose={() => setDeleting(false)} />}
    </Page>
  );
}

function Sections({ plugin, reload }: { plugin: Plugin; reload: () => Promise<void> }) {
  const tabs: [string, string][] = [
    ["about", t("概况", "About")],
    ["settings", t("设置", "Settings")],
    ["code", t("代码", "Code")],
    ["log", t("日志", "Log")],
  ];
  const tab = currentTab(tabs, 2);
  const [fault, setFault] = useState<Fault>();
  const { error } = plugin;
  useEffect(() => {
    // New code may declare other settings. If this fails, so does the poll, which reports it.
    if (tab === "settings") refreshSettings().catch(reload);
  }, [tab, plugin.state]);

  function jump(to: Fault) {
    go("plugins", plugin.id, "code");
    setFault({ ...to });
  }

  // Forms and the editor are hidden, not removed, so that a look at another tab loses no edit.
  return (
    <>
      {error && (
        <Notice
          tone="bad"
          title={placeOf(error)}
          action={
            error.line ? <Button onClick={() => jump(error)}>{t("跳到这一行", "Go to the line")}</Button> : undefined
          }
        >
          {say(error.message)}
        </Notice>
      )}
      {plugin.warnings?.map((warning) => (
        <Notice key={warning.en} tone="warn">
          {say(warning)}
        </Notice>
      ))}
      <Tabs tabs={tabs} depth={2} />
      {tab === "about" && <About plugin={plugin} />}
      <div class="stack" hidden={tab !== "settings"}>
        <Settings id={plugin.id} reload={reload} />
      </div>
      <div class="stack" hidden={tab !== "code"}>
        <Code plugin={plugin} shown={tab === "code"} fault={fault} onSaved={reload} />
      </div>
      {tab === "log" && <Log plugin={plugin} />}
    </>
  );
}

function Names({ title, names }: { title: string; names?: string[] | null }) {
  const most = 40;
  return (
    <div class="setting">
      <strong>{title}</strong>
      <div class="row">
        {names?.slice(0, most).map((name) => (
          <span key={name} class="tag">
            {name}
          </span>
        ))}
        {!names?.length && <span class="muted">{t("无", "None")}</span>}
        {names && names.length > most && (
          <span class="muted">{t(`等 ${names.length} 个`, `${names.length} in all`)}</span>
        )}
      </div>
    </div>
  );
}

const About = ({ plugin: { tools, commands, permissions } }: { plugin: Plugin }) => (
  <>
    <Card title={t("提供的功能", "What it adds")}>
      <div>
        <Names title={t("工具", "Tools")} names={tools?.map(({ name }) => name)} />
        <Names title={t("命令", "Commands")} names={commands?.map(({ name }) => name)} />
      </div>
    </Card>
    <Card
      title={t("权限", "Permissions")}
      help={t(
        "任何插件都能读取和回复消息，读写记忆和知识库，设定时任务，调用模型，以使用者的权限调用工具。",
        "Any plugin can read and answer messages, read and write memory and knowledge, set schedules, call the model, and use tools with its user's rights.",
      )}
    >
      <div>
        <Names
          title={t("访问网站", "Sites it may reach")}
          names={permissions.hosts?.map((host) => (host === "*" ? t("任何公网网站", "Any public site") : host))}
        />
        <Names title={t("调用 QQ 接口", "QQ actions it may call")} names={permissions.actions} />
        <Names
          title={t("给其他聊天发消息", "Other chats it may message")}
          names={permissions.other_chats ? [t("任何聊天", "Any chat")] : []}
        />
        <Names
          title={t("管理群", "Moderation")}
          names={[
            permissions.mute && t("禁言群成员", "Mutes members"),
            permissions.recall && t("撤回消息", "Recalls messages"),
          ].filter((name) => name !== false)}
        />
        {permissions.personas && (
          <Names title={t("新建和修改角色", "Personas it may save")} names={[t("任何角色", "Any persona")]} />
        )}
      </div>
    </Card>
  </>
);

function Settings({ id, reload }: { id: string; reload: () => unknown }) {
  const path = ["plugins", id, "settings"];
  const own = fieldsAt(path);
  return (
    <>
      <FileProblems />
      {own.length > 0 && <h2>{t("插件的设置", "Its own settings")}</h2>}
      {own.length > 0 && (
        <SchemaForm schema={own} values={settings.value.values} path={path} depth={2} onSave={saveSettings} />
      )}
      <h2>{t("谁能用，在哪里用", "Who and where")}</h2>
      <RuleForm path={["plugins", id]} depth={2} onSaved={reload} />
    </>
  );
}

const Log = ({ plugin: { log } }: { plugin: Plugin }) => (
  <Card>
    {log?.length ? (
      <div class="output mono" role="log">
        {[...log].reverse().map(({ time, level, text }, at) => (
          <div key={at}>
            <span class="muted">{formatClock(time)}</span>{" "}
            {level !== "info" && <Badge tone={level === "error" ? "bad" : "warn"}>{level}</Badge>} {text}
          </div>
        ))}
      </div>
    ) : (
      <Empty
        icon="terminal"
        title={t("还没有日志", "Nothing logged yet")}
        help={t("console.log 的输出和报错会显示在这里。", "Errors and console.log's output appear here.")}
      />
    )}
  </Card>
);
