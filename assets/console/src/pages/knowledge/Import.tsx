import { useState } from "preact/hooks";
import {
  api,
  Button,
  Dialog,
  Field,
  Form,
  Notice,
  Problem,
  ProblemNotice,
  problemText,
  say,
  type Text,
  TextField,
  t,
  usePoll,
} from "../../kit";
import { chatsOf, ReachField, unchosen } from "./chats";

interface Report {
  imported: number;
  replaced: number;
  apart: number;
  errors: Text[];
}

type Outcome = Report & { name: string };

/** Sending a file is the first half of its progress, and indexing it the second. */
function Progress({ at, total, sent }: { at: number; total: number; sent: number }) {
  const { data } = usePoll(() => api.get<{ part: number }>("knowledge/progress"), 500);
  return (
    <progress value={(at + (sent + (data?.part ?? 0)) / 2) / total} aria-label={t("导入进度", "Import progress")} />
  );
}

function Result({ name, imported, replaced, apart, errors }: Outcome) {
  const old = replaced ? t(`，替换了 ${replaced} 篇旧的`, `, replacing ${replaced}`) : "";
  const both = apart
    ? t(
        `；${apart} 篇的编号和别处的文档相同，两份都保留`,
        `; ${apart} shared an id with another document, and both are kept`,
      )
    : "";
  return (
    <>
      {imported > 0 && (
        <Notice tone="ok" title={name}>
          {t(`已导入 ${imported} 篇`, `Imported ${imported}`) + old + both}
        </Notice>
      )}
      {errors.map((error) => (
        <ProblemNotice key={say(error)} title={name} problem={error} />
      ))}
    </>
  );
}

export function Import({ onChange, onClose }: { onChange: () => unknown; onClose: () => void }) {
  const [files, setFiles] = useState<File[]>([]);
  const [url, setURL] = useState("");
  const [reach, setReach] = useState(unchosen);
  const [progress, setProgress] = useState<Parameters<typeof Progress>[0]>();
  const [outcomes, setOutcomes] = useState<Outcome[]>([]);

  async function send() {
    const chats = chatsOf(reach);
    const sources = [...files, ...url.split(/\s+/).filter(Boolean)];
    if (!sources.length) throw new Problem({ zh: "请选择文件或填写网址。", en: "Pick files or give a URL." });
    setOutcomes([]);
    for (const [at, source] of sources.entries()) {
      const isURL = typeof source === "string";
      const name = isURL ? source : source.name;
      const query = new URLSearchParams({ [isURL ? "url" : "name"]: name });
      for (const chat of chats.length ? chats : ["all"]) query.append("chat", chat);
      const onSent = (sent: number) => setProgress({ at, total: sources.length, sent: sent || 0 });
      onSent(0);
      const report = await (isURL
        ? api.post<Report>(`knowledge/fetch?${query}`)
        : api.upload<Report>(`knowledge/upload?${query}`, source, onSent)
      ).catch((error) => ({ imported: 0, replaced: 0, apart: 0, errors: [problemText(error)] }));
      setOutcomes((before) => [...before, { ...report, name }]);
    }
    setProgress(undefined);
    await onChange();
  }

  return (
    <Dialog title={t("导入文档", "Import documents")} onClose={onClose}>
      <Form
        action={t("开始导入", "Start import")}
        onSubmit={send}
        actions={<Button onClick={onClose}>{t("关闭", "Close")}</Button>}
      >
        <Field
          label={t("文件", "Files")}
          help={`txt, Markdown, HTML, PDF, docx, CSV, xlsx, JSONL. ${t("同名文件会替换旧的。", "A file replaces one of the same name.")}`}
        >
          {(id) => (
            <input
              id={id}
              type="file"
              multiple
              onChange={(event) => setFiles([...(event.currentTarget.files ?? [])])}
            />
          )}
        </Field>
        <TextField label={t("或网址", "Or a URL")} value={url} onChange={setURL} placeholder="https://" />
        <ReachField value={reach} onChange={setReach} />
        {progress && <Progress key={progress.at} {...progress} />}
        {outcomes.map((outcome) => (
          <Result key={outcome.name} {...outcome} />
        ))}
      </Form>
    </Dialog>
  );
}
