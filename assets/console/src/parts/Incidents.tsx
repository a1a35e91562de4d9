import { api, Button, formatRelative, type List, type Load, Notice, say, type Text, t, usePoll } from "../kit";

export interface Incident {
  id: number;
  kind: string;
  title: Text;
  message: Text;
  raised: string;
  resolved?: string;
  owed?: string[];
}

export const useIncidents = (query: { open: string } | { limit: number }) =>
  usePoll(() => api.get<List<Incident>>("alerts", query), 5000);

/** What is wrong right now; nothing when all is well. */
export function OpenIncidents({ from }: { from: Load<List<Incident>> }) {
  const dismiss = (id: number) => api.delete(`alerts/${id}`).then(from.reload);
  return (
    <>
      {from.data?.items
        .filter(({ resolved }) => !resolved)
        .map(({ id, title, message, raised }) => (
          <Notice
            key={id}
            tone="bad"
            title={`${say(title)} · ${formatRelative(raised)}`}
            action={<Button onClick={() => dismiss(id)}>{t("忽略", "Dismiss")}</Button>}
          >
            {say(message)}
          </Notice>
        ))}
    </>
  );
}
