import { useState } from "preact/hooks";
import {
  api,
  Badge,
  Button,
  Card,
  confirm,
  currentTab,
  Dialog,
  Empty,
  Field,
  formatRelative,
  type List,
  Loaded,
  locale,
  Page,
  Pager,
  Search,
  Table,
  Tabs,
  type Text,
  TextField,
  type Tone,
  t,
  useLoad,
  usePoll,
} from "../kit";
import { Editor } from "./library/shelf";

type Status = "active" | "paused" | "completed" | "cancelled" | "running" | "waiting" | "done" | "skipped" | "failed";

interface Task {
  id: number;
  name: string;
  text: string;
  scope: string;
  user_id: string;
  user_name: string;
  plugin: string;
  interval_seconds: number;
  cron: string;
  count: number;
  runs: number;
  status: Status;
  next_run?: string;
  last_run: Status | "";
}

interface Run {
  id: number;
  started: string;
  status: Status;
  note: Text | null;
  text: string;
}

const limit = 25;

function StatusBadge({ status }: { status: Status }) {
  const looks: Record<Status, [Tone, string]> = {
    active: ["ok", t("进行中", "Active")],
    paused: ["warn", t("已暂停", "Paused")],
    completed: ["plain", t("已结束", "Finished")],
    cancelled: ["plain", t("已取消", "Cancelled")],
    running: ["ok", t("正在运行", "Running")],
    waiting: ["warn", t("等待发送", "Waiting to send")],
    done: ["ok", t("成功", "Done")],
    skipped: ["plain", t("已跳过", "Skipped")],
    failed: ["bad", t("失败", "Failed")],
  };
  return <Badge tone={looks[status][0]}>{looks[status][1]}</Badge>;
}

const dateTime = (time: string) => new Date(time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

function rhythm({ cron, interval_seconds: seconds, count, runs }: Task): string {
  const [size, unit] = seconds % 3600 ? (seconds % 60 ? [1, "second"] : [60, "minute"]) : [3600, "hour"];
  const span = (seconds / size).toLocaleString(locale(), { style: "unit", unit, unitDisplay: "long" });
  const rule = cron ? `cron ${cron}` : seconds ? t(`每 ${span}`, `Every ${span}`) : t("一次", "Once");
  return count ? `${rule} · ${runs}/${count}` : rule;
}

function owner({ plugin, scope, user_id, user_name }: Task): string {
  if (plugin) return t(`插件 ${plugin}`, `Plugin ${plugin}`);
  const group = scope.replace(/^group:/, "");
  return `${user_name || user_id} · ${group === scope ? t("私聊", "Private") : t(`群 ${group}`, `Group ${group}`)}`;
}

const Detail = ({ main, more }: { main: string; more: string }) => (
  <div style={{ overflowWrap: "anywhere" }}>
    <div>{main}</div>
    <div class="muted">{more}</div>
  </div>
);

function History({ task, onClose }: { task: Task; onClose: () => void }) {
  const runs = useLoad(() => api.get<List<Run>>(`schedules/${task.id}/runs`));
  return (
    <Dialog wide title={task.name} onClose={onClose}>
      <Loaded from={runs}>
        {({ items }) => (
          <Table
            rows={items}
            empty={<Empty icon="clock" title={t("还没有运行过", "It has not run yet")} />}
            columns={[
              [t("时间", "Time"), (run) => dateTime(run.started)],
              [t("结果", "Result"), (run) => <StatusBadge status={run.status} />],
              [
                t("发出的话", "What it said"),
                (run) => <Detail main={run.text} more={run.note ? t(run.note.zh, run.note.en) : ""} />,
              ],
            ]}
          />
        )}
      </Loaded>
      <div class="row end">
        <Button onClick={onClose}>{t("关闭", "Close")}</Button>
      </div>
    </Dialog>
  );
}

function Edit({ task, onSaved, onClose }: { task: Task; onSaved: () => unknown; onClose: () => void }) {
  const [draft, setDraft] = useState({ content: task.text, at: "", repeat: "" });
  return (
    <Editor title={task.name} save={() => api.post(`schedules/${task.id}`, draft)} onSaved={onSaved} onClose={onClose}>
      <Field label={t("内容", "Text")}>
        {(id) => (
          <textarea
            id={id}
            required
            value={draft.content}
            onInput={(event) => setDraft({ ...draft, content: event.currentTarget.value })}
          />
        )}
      </Field>
      <TextField
        label={t("下次运行", "Next run")}
        help={t(
          "如“明天早上八点”，按机器人的时区。留空不改。",
          "Such as “tomorrow 8am”, in the bot's zone. Empty keeps it.",
        )}
        value={draft.at}
        onChange={(at) => setDraft({ ...draft, at })}
      />
      <TextField
        label={t("重复", "Repeat")}
        help={t("如“每个工作日早上八点”或 cron。留空不改。", "Such as “every weekday 8am”, or cron. Empty keeps it.")}
        placeholder={rhythm(task)}
        value={draft.repeat}
        onChange={(repeat) => setDraft({ ...draft, repeat })}
      />
    </Editor>
  );
}

function Controls({ task, reload }: { task: Task; reload: () => Promise<void> }) {
  const [open, setOpen] = useState<"edit" | "history">();
  const close = () => setOpen(undefined);
  const become = (status: Status) => api.post(`schedules/${task.id}`, { status }).then(reload);
  async function cancel() {
    const question = { title: t("取消这个任务？", "Cancel this task?"), action: t("不再提醒", "End it") };
    if (await confirm({ ...question, text: task.name })) await become("cancelled");
  }
  return (
    <div class="row">
      <Button onClick={() => setOpen("history")}>{t("记录", "History")}</Button>
      {task.status === "active" && <Button onClick={() => become("paused")}>{t("暂停", "Pause")}</Button>}
      {task.status === "paused" && <Button onClick={() => become("active")}>{t("恢复", "Resume")}</Button>}
      {(task.status === "active" || task.status === "paused") && !task.plugin && (
        <>
          <Button onClick={() => setOpen("edit")}>{t("编辑", "Edit")}</Button>
          <Button kind="quiet" icon="trash" label={t("取消任务", "Cancel task")} onClick={cancel} />
        </>
      )}
      {open === "history" && <History task={task} onClose={close} />}
      {open === "edit" && <Edit task={task} onSaved={reload} onClose={close} />}
    </div>
  );
}

function Tasks({ over }: { over: boolean }) {
  const [view, setView] = useState({ q: "", offset: 0 });
  const list = usePoll(() => api.get<List<Task>>("schedules", { ...view, limit, over: `${over}` }), 10_000, [view]);
  const next = (task: Task) =>
    task.status !== "active" ? (
      <StatusBadge status={task.status} />
    ) : task.next_run ? (
      <Detail main={dateTime(task.next_run)} more={formatRelative(task.next_run)} />
    ) : (
      t("已经到点", "Due now")
    );
  return (
    <Card>
      <Search label={t("搜索任务", "Search tasks")} value={view.q} onChange={(q) => setView({ q, offset: 0 })} />
      <Loaded from={list}>
        {({ total, items }) => (
          <>
            <Table
              rows={items}
              empty={
                <Empty
                  icon="clock"
                  title={t("这里没有任务", "No tasks here")}
                  help={t("对机器人说“十分钟后提醒我关火”试试。", "Try telling the bot “remind me in ten minutes”.")}
                />
              }
              columns={[
                [t("任务", "Task"), (task) => <Detail main={task.name} more={task.text} />],
                [t("安排", "Plan"), (task) => <Detail main={rhythm(task)} more={owner(task)} />],
                [t("下次", "Next"), next],
                [t("上次", "Last"), (task) => (task.last_run ? <StatusBadge status={task.last_run} /> : "—")],
                [t("管理", "Manage"), (task) => <Controls task={task} reload={list.reload} />],
              ]}
            />
            <Pager
              total={total}
              offset={view.offset}
              limit={limit}
              onChange={(offset) => setView({ ...view, offset })}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

export default function Schedules() {
  const tabs: [string, string][] = [
    ["upcoming", t("未结束", "Upcoming")],
    ["over", t("已结束", "Over")],
  ];
  const tab = currentTab(tabs);
  return (
    <Page
      title={t("定时任务", "Schedules")}
      help={t("大家在聊天里定的提醒，和插件的定时任务。", "Reminders that people set in chats, and plugins' jobs.")}
    >
      <Tabs tabs={tabs} />
      <Tasks key={tab} over={tab === "over"} />
    </Page>
  );
}
