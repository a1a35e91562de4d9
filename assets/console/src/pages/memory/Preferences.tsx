import { api, Badge, Button, Card, confirm, Empty, Paged, ProblemNotice, Table, Toggle, t, useAction } from "../../kit";
import { type InChat, within } from "./chat";

interface Preference {
  id: number;
  text: string;
  kind: "name" | "language" | "tone" | "rule";
  user_id: string;
  name: string;
  correction: boolean;
  active: boolean;
}

function Wish({ text, kind, correction }: Preference) {
  const kinds = {
    name: t("称呼", "Name"),
    language: t("语言", "Language"),
    tone: t("语气", "Tone"),
    rule: t("要求", "Rule"),
  };
  return (
    <span class="fact">
      <Badge>{kinds[kind]}</Badge>
      <span>{text}</span>
      {correction && <Badge tone="warn">{t("纠正", "Correction")}</Badge>}
    </span>
  );
}

export function Preferences({ scope }: InChat) {
  const { problem, run } = useAction();
  const address = ({ id }: Preference) => within(scope, `preferences/${id}`);

  async function forget(row: Preference) {
    const title = t("忘掉这条偏好？", "Forget this preference?");
    if (await confirm({ title, text: row.text, action: t("忘掉", "Forget") })) await api.delete(address(row));
  }

  const actions = (row: Preference, reload: () => unknown) => (
    <div class="row end unwrapped">
      <Toggle
        aria-label={t(`启用 ${row.text}`, `Follow ${row.text}`)}
        checked={row.active}
        onChange={(active) => run(() => api.put(address(row), { active }).then(reload))}
      />
      <Button
        kind="quiet"
        icon="trash"
        label={t(`忘掉 ${row.text}`, `Forget ${row.text}`)}
        onClick={() => forget(row).then(reload)}
      />
    </div>
  );

  return (
    <Card>
      <p class="muted">
        {t(
          "偏好只在回答本人时生效。语言、语气和群里定的称呼会跟着本人到别的会话；私聊里定的称呼和其他要求只留在原处。",
          "A preference applies only when answering its owner. Language, tone and a name set in a group follow them to other chats; a name set in private, and rules, stay where they were set.",
        )}
      </p>
      <ProblemNotice problem={problem} />
      <Paged<Preference> path="memory/preferences" query={{ scope }}>
        {(rows, reload) => (
          <Table
            rows={rows}
            columns={[
              [t("偏好", "Preference"), (row) => <Wish {...row} />],
              [t("谁的", "Whose"), (row) => row.name || row.user_id],
              [t("启用", "Active"), (row) => actions(row, reload)],
            ]}
            empty={
              <Empty
                icon="sliders"
                title={t("还没有偏好", "No preferences yet")}
                help={t(
                  "比如有人对机器人说“以后叫我小王”。",
                  "One appears when someone says, for example, “call me Sam”.",
                )}
              />
            }
          />
        )}
      </Paged>
    </Card>
  );
}
