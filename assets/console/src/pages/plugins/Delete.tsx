import { useState } from "preact/hooks";
import { api, Button, Dialog, go, refreshSettings, Switch, t } from "../../kit";
import { routeOf } from "./plugin";

export function Delete({ id, onClose }: { id: string; onClose: () => void }) {
  const [data, setData] = useState(false);

  async function remove() {
    await api.delete(routeOf(id), { data: String(data) });
    await refreshSettings();
    go("plugins");
  }

  return (
    <Dialog title={t(`删除 ${id}？`, `Delete ${id}?`)} onClose={onClose}>
      <p class="muted">
        {t(
          "它的代码、设置、密钥和权限都会删除，无法恢复。只想停用的话，关掉开关即可。",
          "Its code, settings, keys and rules are deleted for good. To only stop it, switch it off.",
        )}
      </p>
      <Switch
        label={t("同时删除它保存的数据", "Also delete what it has stored")}
        help={t("如果保留，重新安装后还能接着用。", "If kept, it is there when you install the plugin again.")}
        checked={data}
        onChange={setData}
      />
      <div class="row end">
        <Button onClick={onClose}>{t("取消", "Cancel")}</Button>
        <Button kind="danger" onClick={remove}>
          {t("删除", "Delete")}
        </Button>
      </div>
    </Dialog>
  );
}
