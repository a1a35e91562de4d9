import { Badge, type Text, t } from "../../kit";

/** `file` is empty and `line` is 0 where they are not known. */
export interface Fault {
  message: Text;
  file: string;
  line: number;
}

export interface Entry {
  name: string;
  description: string;
}

export interface Plugin {
  id: string;
  name: string;
  description: string;
  version: string;
  author: string;
  enabled: boolean;
  /** Running with an error means that its last good version runs. */
  state: "running" | "off" | "broken" | "disabled";
  error?: Fault;
  warnings: Text[] | null;
  tools: Entry[] | null;
  commands: Entry[] | null;
  permissions: {
    hosts: string[] | null;
    actions: string[] | null;
    other_chats: boolean;
    personas: boolean;
    mute: boolean;
    recall: boolean;
  };
  /** The entry comes first. */
  files: string[] | null;
  log: { time: string; level: string; text: string }[] | null;
}

export const routeOf = (id: string) => `plugins/${encodeURIComponent(id)}`;

export const placeOf = ({ file, line }: Fault) => (line ? `${file}:${line}` : file);

export function stateOf({ state, error, warnings }: Plugin): string {
  if (state === "off") return t("已关闭", "Off");
  if (state === "broken") return t("未能运行", "Not running");
  if (state === "disabled") return t("因故障停用", "Stopped for crashing");
  if (error) return t("在用上一版", "On its last good version");
  return warnings?.length ? t("运行中，有警告", "Running with warnings") : t("运行中", "Running");
}

export function State({ plugin }: { plugin: Plugin }) {
  const running = plugin.error || plugin.warnings?.length ? "warn" : "ok";
  const tones = { running, off: "plain", broken: "bad", disabled: "bad" } as const;
  return <Badge tone={tones[plugin.state]}>{stateOf(plugin)}</Badge>;
}
