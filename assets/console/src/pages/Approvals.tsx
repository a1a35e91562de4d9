import { useEffect, useRef, useState } from "preact/hooks";
import {
  api,
  Badge,
  Button,
  Card,
  Empty,
  Form,
  formatRelative,
  type List,
  Loaded,
  locale,
  Page,
  Pager,
  TextField,
  type Tone,
  t,
  usePoll,
} from "../kit";

interface Approval {
  id: number;
  text: string;
  code: string;
  kind: "question" | "user" | "master";
  scope: string;
  user_id: string;
  name: string;
  created: string;
  expires: string;
  state: "pending" | "approved" | "waived" | "denied" | "expired" | "withdrawn";
  progress: "" | "started" | "done" | "unknown";
  by: string;
  answer: string;
  report: string;
}

const limit = 20;
const stillMs = 1000;

function status({ kind, state, progress }: Approval): [Tone, string] {
  if (progress === "unknown") return ["bad", t("被中断，结果不明", "Interrupted, outcome unknown")];
  if (state === "pending") return ["warn", t("等待中", "Waiting")];
  if (state === "denied") return ["plain", t("已拒绝", "Denied")];
  if (state === "expired") return ["plain", t("已过期", "Expired")];
  if (state === "withdrawn") return ["plain", t("已撤销", "Withdrawn")];
  if (kind === "question") return ["ok", t("已回答", "Answered")];
  if (progress === "started") return ["ok", t("正在执行", "Running")];
  return ["ok", state === "waived" ? t("免确认", "Waived") : t("已批准", "Approved")];
}

function details(item: Approval): string {
  const group = item.scope.match(/^group:(.+)/)?.[1];
  const decider = item.by === "console" ? t("控制台", "the console") : item.by;
  return [
    item.name ? `${item.name} (${item.user_id})` : item.user_id,
    group && t(`群 ${group}`, `Group ${group}`),
    formatRelative(item.created),
    item.state === "pending" && t("到期：", "Expires ") + new Date(item.expires).toLocaleString(locale()),
    decider && t(`由 ${decider} 处理`, `Decided by ${decider}`),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Wraps instead of scrolling, so that no part can be out of sight. */
const Exact = ({ text }: { text: string }) => (
  <div class="bubble mono" style={{ overflowWrap: "anywhere" }}>
    {text}
  </div>
);

interface Props {
  item: Approval;
  /** Changes whenever the card may have moved on the page. */
  position: string;
  onDone: () => Promise<void>;
}

/** True once a card has stood still for a moment, so that a click meant for another cannot land on it. */
function useStill(position: string): boolean {
  const [settled, setSettled] = useState<string>();
  useEffect(() => {
    setSettled(undefined);
    const timer = setTimeout(() => setSettled(position), stillMs);
    return () => clearTimeout(timer);
  }, [position]);
  return settled === position;
}

function Decide({ item, position, onDone }: Props) {
  const moving = !useStill(position);
  const [answer, setAnswer] = useState(item.answer);
  const question = item.kind === "question";
  const decide = (approve: boolean) => api.post(`approvals/${item.id}`, { approve, answer }).then(onDone);
  return (
    <Form
      action={question ? t("回答", "Answer") : t("同意", "Approve")}
      onSubmit={() => decide(true)}
      disabled={moving}
      actions={
        <Button disabled={moving} onClick={() => decide(false)}>
          {question ? t("跳过", "Skip") : t("拒绝", "Deny")}
        </Button>
      }
    >
      {question && <TextField label={t("答案", "Your answer")} value={answer} onChange={setAnswer} required />}
    </Form>
  );
}

function Entry({ item, position, onDone }: Props) {
  const [tone, label] = status(item);
  const kind = {
    question: t("提问", "Question"),
    user: t("本人确认", "User approval"),
    master: t("主人批准", "Master approval"),
  }[item.kind];
  const result = item.report || item.answer;
  return (
    <Card title={`${kind} ${item.code}`} help={details(item)} actions={<Badge tone={tone}>{label}</Badge>}>
      <Exact text={item.text} />
      {item.state === "pending" ? (
        <Decide item={item} position={position} onDone={onDone} />
      ) : (
        result && <Exact text={result} />
      )}
    </Card>
  );
}

/** What has waited on this page keeps its place, oldest first, so that nothing new comes above what is being read. */
function Entries({ items, onDone }: { items: Approval[]; onDone: Props["onDone"] }) {
  const waited = useRef(new Set<number>()).current;
  for (const { id, state } of items) if (state === "pending") waited.add(id);
  const first = items.filter(({ id }) => waited.has(id)).sort((a, b) => a.id - b.id);
  const ordered = [...first, ...items.filter(({ id }) => !waited.has(id))];
  const shapes = ordered.map(({ id, state, report }) => `${id} ${state} ${report.length}`);
  return (
    <>
      {ordered.map((item, at) => (
        <Entry key={item.id} item={item} position={shapes.slice(0, at).join()} onDone={onDone} />
      ))}
    </>
  );
}

export default function Approvals() {
  const [offset, setOffset] = useState(0);
  const list = usePoll(() => api.get<List<Approval>>("approvals", { limit, offset }), 5000, [offset]);
  return (
    <Page
      title={t("审批", "Approvals")}
      help={t(
        "等你点头的操作。显示的就是将要执行的全部内容，看不见的字符会用 ⟦ ⟧ 标出。",
        "Actions that wait for your yes. What you see is all that will run; ⟦ ⟧ marks invisible characters.",
      )}
    >
      <Loaded from={list}>
        {({ total, items }) => (
          <>
            {total === 0 && (
              <Empty
                icon="ok"
                title={t("没有需要处理的请求", "Nothing to decide")}
                help={t(
                  "执行命令、安装插件、好友申请和入群邀请会出现在这里。",
                  "Shell commands, plugin installs, friend requests and invitations appear here.",
                )}
              />
            )}
            <Entries items={items} onDone={list.reload} />
            <Pager total={total} offset={offset} limit={limit} onChange={setOffset} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
