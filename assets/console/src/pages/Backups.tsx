import { useState } from "preact/hooks";
import {
  api,
  Button,
  Card,
  confirm,
  Empty,
  formatClock,
  formatDate,
  Loaded,
  listAll,
  Notice,
  Page,
  ProblemNotice,
  say,
  Table,
  type Text,
  t,
  toast,
  Upload,
  useLoad,
  usePoll,
} from "../kit";

interface Backup {
  id: string;
  kind: string;
  time: string;
  size: number;
}

interface Status {
  folder: string;
  pending: boolean;
  problem?: Text;
}

const kinds = (): Record<string, string> => ({
  manual: t("手动", "By hand"),
  daily: t("每日自动", "Daily"),
  uploaded: t("上传的", "Uploaded"),
  "before-upgrade": t("升级之前", "Before an upgrade"),
  "before-restore": t("恢复之前", "Before a restore"),
  "before-shrink": t("数据变少之前", "Before the data shrank"),
});

const pathOf = ({ id }: Backup) => `backups/${encodeURIComponent(id)}`;
const when = ({ time }: Backup) => `${formatDate(time)} ${formatClock(time)}`;
const sizeOf = ({ size }: Backup) =>
  size < 2 ** 20 ? `${Math.ceil(size / 1024)} KiB` : `${(size / 2 ** 20).toFixed(1)} MiB`;
const loadStatus = () => api.get<Status>("backups/status");

export default function Backups() {
  const list = useLoad(() => listAll<Backup>("backups"));
  const status = useLoad(loadStatus);
  const [restoring, setRestoring] = useState(false);

  async function added(message: string) {
    toast(message);
    await list.reload();
  }

  async function restore(backup: Backup) {
    const question = {
      title: t(`回到 ${when(backup)}？`, `Go back to ${when(backup)}?`),
      text: t(
        "数据和设置都会换成那时的，包括登录密码。现在的一切会另存为一个备份，机器人随后自动重启。",
        "Data and settings become what they were then, the console's password included. All that is here now is kept as another backup, and the bot restarts by itself.",
      ),
      action: t("恢复并重启", "Restore and restart"),
    };
    if (!(await confirm(question))) return;
    const { notes } = await api.post<{ notes: Text[] }>(`${pathOf(backup)}/restore`);
    for (const note of notes) toast(say(note), "bad");
    setRestoring(true);
  }

  async function restarted({ problem }: Status) {
    if (!problem) toast(t("已恢复", "Restored"));
    setRestoring(false);
    await Promise.all([list.reload(), status.reload()]);
  }

  async function remove(backup: Backup) {
    const title = t("删除这个备份？", "Delete this backup?");
    if (!(await confirm({ title, text: when(backup), action: t("删除", "Delete") }))) return;
    await api.delete(pathOf(backup));
    await list.reload();
  }

  const actions = (backup: Backup) => (
    <div class="row">
      <Button href={`api/${pathOf(backup)}/file`}>{t("下载", "Download")}</Button>
      <Button icon="undo" disabled={restoring} onClick={() => restore(backup)}>
        {t("恢复", "Restore")}
      </Button>
      <Button kind="quiet" icon="trash" label={t("移除", "Remove")} onClick={() => remove(backup)} />
    </div>
  );

  return (
    <Page
      title={t("备份", "Backups")}
      help={t(
        "一个文件装下聊天记录、记忆、角色、插件和设置。里面有全部密钥，不要发给别人。",
        "One file holds the chats, memory, personas, plugins and settings. It has every secret, so give it to nobody.",
      )}
    >
      {restoring ? <Restarting onDone={restarted} /> : <ProblemNotice problem={status.data?.problem} />}
      <Card
        title={t("备份文件", "Backup files")}
        help={t(
          `保存在 ${status.data?.folder ?? "…"}。磁盘坏了它们也会丢，请不时下载一份放到别处。`,
          `Kept in ${status.data?.folder ?? "…"}. A failed disk takes them too, so download one now and then.`,
        )}
      >
        <div class="row">
          <Button kind="primary" onClick={() => api.post("backups").then(() => added(t("已备份", "Backed up")))}>
            {t("立即备份", "Back up now")}
          </Button>
          <Upload
            label={t("上传备份", "Upload a backup")}
            accept=".zip"
            onFile={(file, progress) =>
              api
                .upload("backups/upload", file, progress)
                .then(() => added(t("已加入列表，点“恢复”即可使用", "It is in the list: press Restore to use it")))
            }
          />
        </div>
        <Loaded from={list}>
          {(rows) => (
            <Table
              rows={rows}
              empty={<Empty icon="undo" title={t("还没有备份", "No backups yet")} />}
              columns={[
                [t("时间", "Made"), when],
                [t("类型", "Kind"), (row) => kinds()[row.kind] ?? row.kind],
                [t("大小", "Size"), sizeOf],
                [t("管理", "Manage"), actions],
              ]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

/** Asks until the bot is back. If the backup does not know this login, the shell asks for the password. */
function Restarting({ onDone }: { onDone: (status: Status) => unknown }) {
  usePoll(() => loadStatus().then((status) => status.pending || onDone(status)), 1000);
  return (
    <Notice tone="warn" title={t("正在恢复", "Restoring")}>
      {t("机器人正在重启，数据多时要几分钟。", "The bot is restarting. With much data this takes some minutes.")}
    </Notice>
  );
}
