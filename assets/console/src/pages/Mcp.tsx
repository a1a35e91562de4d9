import { useState } from "preact/hooks";
import {
  api,
  Badge,
  Button,
  Card,
  Copy,
  confirm,
  currentTab,
  Dialog,
  Empty,
  Field,
  Form,
  fieldsAt,
  Loaded,
  listAll,
  Notice,
  Page,
  ProblemNotice,
  refreshSettings,
  Switch,
  saveSettings,
  say,
  settings,
  Table,
  Tabs,
  type Text,
  type Tone,
  t,
  usePoll,
} from "../kit";
import { RuleLevel, RuleSwitch } from "../parts/access";
import { NoShell } from "../parts/NoShell";
import { SchemaForm } from "../schema/SchemaForm";

interface Server {
  id: string;
  text: string;
  state: "off" | "connecting" | "connected" | "down";
  pm: number;
  problem?: Text;
  skipped?: Text[];
  tools: { id: string; text: string; enabled: boolean; pm: number; default_pm: number }[];
}

const example = '{ "mcpServers": { "maps": { "url": "https://…" } } }';

export default function Mcp() {
  const tabs: [string, string][] = [
    ["servers", t("服务", "Servers")],
    ["uses", t("搜索和看图", "Search and pictures")],
    ["serve", t("对外提供", "Serving")],
  ];
  const tab = currentTab(tabs);
  return (
    <Page
      title={t("MCP 服务", "MCP servers")}
      help={t("使用其他程序提供的工具，或把工具提供给它们。", "Tools from other programs, and for them.")}
    >
      <NoShell />
      <Tabs tabs={tabs} />
      {tab === "servers" && <Servers />}
      {tab === "uses" && <Section path={["mcp"]} without={["serve", "servers"]} />}
      {tab === "serve" && (
        <>
          <Card
            title={t("地址", "Address")}
            help={t("调用方需发送 Authorization: Bearer 密钥。", "Callers send Authorization: Bearer KEY.")}
          >
            <Copy label={t("地址", "Address")} value={new URL("api/mcp", location.href).href} />
          </Card>
          <Section path={["mcp", "serve"]} />
        </>
      )}
    </Page>
  );
}

const Section = ({ path, without = [] }: { path: string[]; without?: string[] }) => (
  <SchemaForm
    schema={fieldsAt(path).filter((field) => !without.includes(field.key))}
    values={settings.value.values}
    path={path}
    onSave={saveSettings}
  />
);

function Servers() {
  const servers = usePoll(() => listAll<Server>("mcp/servers"), 1500);
  const [adding, setAdding] = useState(false);
  return (
    <>
      <div class="row end">
        <Button kind="primary" icon="plus" onClick={() => setAdding(true)}>
          {t("添加服务", "Add servers")}
        </Button>
      </div>
      <Loaded from={servers}>
        {(rows) =>
          rows.length === 0 ? (
            <Card>
              <Empty
                icon="server"
                title={t("还没有 MCP 服务", "No MCP servers yet")}
                help={t(
                  "点「添加服务」，粘贴服务说明里的那段配置。",
                  "Add one by pasting the configuration from its instructions.",
                )}
              />
            </Card>
          ) : (
            rows.map((server) => <ServerCard key={server.id} server={server} onSaved={servers.reload} />)
          )
        }
      </Loaded>
      {adding && <Paste onSaved={servers.reload} onClose={() => setAdding(false)} />}
    </>
  );
}

function Paste({ onSaved, onClose }: { onSaved: () => unknown; onClose: () => void }) {
  const [text, setText] = useState("");
  const [replace, setReplace] = useState(false);

  async function add() {
    await api.post("mcp/servers", { text, replace });
    await Promise.all([refreshSettings(), onSaved()]);
    onClose();
  }

  return (
    <Dialog wide title={t("添加服务", "Add servers")} onClose={onClose}>
      <Form action={t("添加", "Add")} onSubmit={add} actions={<Button onClick={onClose}>{t("取消", "Cancel")}</Button>}>
        <Field
          label={t("服务说明里的 JSON", "JSON from the server's instructions")}
          help={t(
            "其中的命令会在这台机器上运行，请只添加你信任的。新服务只有主人能用。",
            "Its commands run on this machine, so add only what you trust. A new server is for masters only.",
          )}
        >
          {(id) => (
            <textarea
              id={id}
              class="mono"
              rows={10}
              required
              spellcheck={false}
              placeholder={example}
              value={text}
              onInput={(event) => setText(event.currentTarget.value)}
            />
          )}
        </Field>
        <Switch
          label={t("覆盖同名服务", "Overwrite servers of the same name")}
          checked={replace}
          onChange={setReplace}
        />
      </Form>
    </Dialog>
  );
}

function ServerCard({ server, onSaved }: { server: Server; onSaved: () => unknown }) {
  const [editing, setEditing] = useState(false);
  const rule = { name: server.id, path: ["mcp", "servers", server.id], onSaved };
  const toolRule = (name: string) => ({ name, path: ["tools", "rules", name], onSaved });
  const states: Record<Server["state"], [Tone, string]> = {
    off: ["plain", t("已关闭", "Off")],
    connecting: ["warn", t("连接中", "Connecting")],
    connected: ["ok", t("已连接", "Connected")],
    down: ["bad", t("连不上，会自动重试", "Down, will retry")],
  };
  const [tone, state] = states[server.state];

  async function remove() {
    const text = t("它的设置、密钥、工具和权限都会删除。", "Its settings, keys, tools and rules will be gone.");
    if (
      !(await confirm({ title: t(`删除 ${server.id}？`, `Delete ${server.id}?`), text, action: t("删除", "Delete") }))
    )
      return;
    await saveSettings([{ path: rule.path, value: null }]);
    await onSaved();
  }

  return (
    <Card
      title={server.id}
      help={server.text}
      actions={
        <>
          <Badge tone={tone}>{state}</Badge>
          <RuleSwitch {...rule} enabled={server.state !== "off"} />
        </>
      }
    >
      <ProblemNotice problem={server.problem} />
      {server.skipped && <Notice tone="warn">{server.skipped.map(say).join("; ")}</Notice>}
      <div class="row">
        <div>
          <RuleLevel {...rule} level={server.pm} declared={0} />
        </div>
        <Button
          disabled={server.state === "off"}
          onClick={() => api.post("mcp/reconnect", { name: server.id }).then(onSaved)}
        >
          {t("重新连接", "Reconnect")}
        </Button>
        <Button onClick={() => setEditing(true)}>{t("修改", "Edit")}</Button>
        <Button icon="trash" label={t(`删除 ${server.id}`, `Delete ${server.id}`)} onClick={remove} />
      </div>
      <Table
        rows={server.tools}
        empty={null}
        columns={[
          [
            t("工具", "Tool"),
            (tool) => (
              <>
                <span class="mono">{tool.id}</span>
                <span class="help clamp">{tool.text}</span>
              </>
            ),
          ],
          [
            t("谁能用", "Who may use it"),
            (tool) => <RuleLevel {...toolRule(tool.id)} level={tool.pm} declared={tool.default_pm} />,
          ],
          [t("启用", "On"), (tool) => <RuleSwitch {...toolRule(tool.id)} enabled={tool.enabled} />],
        ]}
      />
      {editing && (
        <Dialog wide title={server.id} onClose={() => setEditing(false)}>
          <Section path={rule.path} without={["enabled", "pm"]} />
        </Dialog>
      )}
    </Card>
  );
}
