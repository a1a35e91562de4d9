import { useState } from "preact/hooks";
import {
  api,
  Button,
  Dialog,
  Notice,
  ProblemNotice,
  type Progress,
  Switch,
  say,
  type Text,
  t,
  Upload,
} from "../../kit";

interface Report {
  added: number;
  replaced: number;
  known: number;
  withheld: number;
  skipped: number;
  problems?: Text[];
}

const example =
  '{"id":"1","scope":"group:123","speaker":"小王","user_id":"10001","time":"2026-05-01T20:00:00+08:00","text":"我搬到上海了"}';

function Importer({ onChange, onClose }: { onChange: () => unknown; onClose: () => void }) {
  const [extract, setExtract] = useState(false);
  const [report, setReport] = useState<Report>();

  async function send(file: File, onProgress: Progress) {
    setReport(undefined);
    setReport(
      await api.upload<Report>("memory/import", file, onProgress, { name: file.name, extract: String(extract) }),
    );
    await onChange();
  }

  return (
    <Dialog title={t("导入聊天记录", "Import history")} onClose={onClose}>
      <p class="muted">
        {t(
          "一行一条消息的 JSONL 文件，scope 决定它进哪个会话：",
          "A JSONL file with one message a line; scope names its chat:",
        )}
      </p>
      <p class="output mono">{example}</p>
      <Switch
        label={t("同时整理成事实", "Also learn facts from it")}
        help={t(
          "会在每日预算内调用模型。不开也能回忆原话。",
          "Calls the model, within the daily budget. The messages can be recalled either way.",
        )}
        checked={extract}
        onChange={setExtract}
      />
      {report && (
        <Notice tone={report.skipped ? "warn" : "ok"}>
          {t(
            `导入 ${report.added} 条，已有 ${report.known} 条，跳过 ${report.skipped} 条`,
            `Added ${report.added}, already there ${report.known}, skipped ${report.skipped}`,
          )}
          {report.replaced > 0 &&
            t(
              `。其中 ${report.replaced} 条替换了同名文件里的旧内容`,
              `. Of the added, ${report.replaced} replaced lines from a file of the same name`,
            )}
          {report.withheld > 0 &&
            t(
              `。另有 ${report.withheld} 条已被删除或撤回，或发言人选择了不被记录，没有导入`,
              `. Left out because they were erased or recalled, or their speaker opted out: ${report.withheld}`,
            )}
        </Notice>
      )}
      {report?.problems?.map((problem) => (
        <ProblemNotice key={say(problem)} problem={problem} />
      ))}
      <div class="row end">
        <Button onClick={onClose}>{t("关闭", "Close")}</Button>
        <Upload label={t("选择文件", "Choose a file")} accept=".jsonl,.ndjson,.json,.txt" onFile={send} />
      </div>
    </Dialog>
  );
}

export function Import({ onChange }: { onChange: () => unknown }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon="up" onClick={() => setOpen(true)}>
        {t("导入聊天记录", "Import history")}
      </Button>
      {open && <Importer onChange={onChange} onClose={() => setOpen(false)} />}
    </>
  );
}
