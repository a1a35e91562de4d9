import { Fragment } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, formatClock, formatDate, href, Loaded, say, settings, t } from "../../kit";
import { outcomeNote } from "../../parts/messages";
import { speaker } from "./Hits";
import { type Line, useLines } from "./lines";
import { Trace } from "./Trace";
import { failureName } from "./wording";

const nearEdge = 300;

/** A chat's lines, from the newest or around one of them. */
export function Log({ scope, around }: { scope: string; around: number }) {
  const load = useLines(scope, around);
  const [trace, setTrace] = useState<number>();
  const box = useRef<HTMLDivElement>(null);
  const place = useRef<{ first?: HTMLElement | null; top: number; atEnd: boolean }>({ top: 0, atEnd: !around }).current;

  useLayoutEffect(() => {
    const log = box.current;
    if (!log || !load.data) return;
    const hit = log.querySelector<HTMLElement>(".hit");
    if (place.atEnd) log.scrollTop = log.scrollHeight;
    else if (place.first) log.scrollTop += place.first.offsetTop - place.top;
    else if (hit) log.scrollTop = hit.offsetTop - log.clientHeight / 3;
    place.first = log.querySelector<HTMLElement>(".line");
    place.top = place.first?.offsetTop ?? 0;
  }, [load.data]);

  // Turning a phone wraps the lines anew.
  useLayoutEffect(() => {
    const keepEnd = () => place.atEnd && box.current?.scrollTo(0, box.current.scrollHeight);
    addEventListener("resize", keepEnd);
    return () => removeEventListener("resize", keepEnd);
  }, []);

  function scrolled({ currentTarget: log }: { currentTarget: HTMLElement }) {
    const below = log.scrollHeight - log.scrollTop - log.clientHeight;
    place.atEnd = below < 20 && !load.data?.newer;
    if (log.scrollTop < nearEdge && load.data?.older) load.loadOlder();
    if (below < nearEdge && load.data?.newer) load.loadNewer();
  }

  return (
    <>
      <div class="chat-log" role="log" ref={box} onScroll={scrolled}>
        <Loaded from={load}>
          {({ lines }) =>
            lines.length === 0 ? (
              <p class="day">{t("这里还没有消息", "No messages here")}</p>
            ) : (
              lines.map((line, i) => {
                const day = formatDate(line.time);
                const before = lines[i - 1];
                return (
                  <Fragment key={line.id}>
                    {(!before || formatDate(before.time) !== day) && <p class="day">{day}</p>}
                    <Bubble line={line} scope={scope} hit={line.id === around} onTrace={setTrace} />
                  </Fragment>
                );
              })
            )
          }
        </Loaded>
      </div>
      {around > 0 && (
        <Button kind="quiet" href={href("conversations", scope)}>
          {t("回到最新", "Back to the newest")}
        </Button>
      )}
      {trace && <Trace id={trace} onClose={() => setTrace(undefined)} />}
    </>
  );
}

/** Of a group that was off, the log has only that someone called: no name and no text. */
const isBareCall = ({ bot, name, text }: Line): boolean => !bot && !name && !text;

/** A line that has its text does not say which switch was off, so the settings as they are now decide. */
function groupIsOff(scope: string): boolean {
  const { access } = settings.value.values as { access: { all_groups: boolean; groups?: string[] } };
  return scope.startsWith("group:") && !access.all_groups && !access.groups?.includes(scope.slice("group:".length));
}

function reason(line: Line, scope: string): string | undefined {
  const { bot, outcome, failure } = line;
  if (failure && (outcome === "failed" || outcome === "filtered")) {
    return `${failureName(failure.class)} · ${say(failure.advice)}`;
  }
  if (outcome === "off" && (isBareCall(line) || groupIsOff(scope))) {
    return t("这个群没有开启，可在「QQ」页打开", "This group is off; switch it on on the QQ page");
  }
  if (outcome === "blocked" && isBareCall(line)) {
    return t(
      "这个群没有开启：它在黑名单里，或不在白名单里",
      "This group is off: it is blacklisted, or not whitelisted",
    );
  }
  return bot && outcome !== "undelivered" ? undefined : outcomeNote(outcome);
}

const remark = ({ bot, outcome }: Line): string | undefined =>
  ({
    "": bot ? undefined : t("没有叫它", "Not addressed to it"),
    pending: t("正在回复…", "Answering…"),
    command: t("命令", "A command"),
    notice: t("系统提示", "System notice"),
    imported: t("导入的记录", "Imported"),
    imported_to_learn: t("导入的记录", "Imported"),
    observed: t("插件的备注，没有发出", "A plugin's note, never sent"),
  })[outcome];

function Bubble({
  line,
  scope,
  hit,
  onTrace,
}: {
  line: Line;
  scope: string;
  hit: boolean;
  onTrace: (id?: number) => void;
}) {
  const why = reason(line, scope);
  return (
    <div class={`line${line.bot ? " own" : ""}${hit ? " hit" : ""}`}>
      <div>
        <p class="help" title={line.user_id}>
          {[speaker(line), formatClock(line.time), remark(line)].filter(Boolean).join(" · ")}
        </p>
        <p class="bubble">
          {isBareCall(line)
            ? t("（叫了机器人，内容没有保存）", "(Called the bot; the text was not kept)")
            : line.text || (line.bot ? t("（这条回复没有保存）", "(This reply was not kept)") : "@")}
        </p>
        {why && <p class="why">{why}</p>}
        {line.trace && (line.bot || line.outcome !== "answered") && (
          <Button kind="quiet" icon="info" onClick={() => onTrace(line.trace)}>
            {t("查看经过", "Trace")}
          </Button>
        )}
      </div>
    </div>
  );
}
