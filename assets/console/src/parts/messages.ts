import { t } from "../kit";

export interface Message {
  id: string;
  text: string;
  time: string;
  name: string;
  bot: boolean;
  outcome: string;
}

/** Why a line got no answer or did not arrive; nothing when all went well. */
export const outcomeNote = (outcome: string): string | undefined =>
  ({
    silent: t("它选择了不说话", "It chose to stay silent"),
    failed: t("模型调用失败，原因见「模型」页", "The model call failed; the Model page says why"),
    filtered: t("被服务商的内容审核拦下了", "Stopped by the provider's content filter"),
    limited: t("说得太快，被限速了", "Too many messages too quickly"),
    over_budget: t("超出了预算，可在「用量」页调整", "Over budget; the Usage page has the limits"),
    expired: t("晚到或等了 5 分钟以上，不再回答", "It came or waited over 5 minutes late, so it got no answer"),
    blocked: t("被黑白名单挡住了", "Blocked by the access lists"),
    off: t("AI 已关闭，或还没有模型", "AI is off, or no model is set"),
    muted: t("它正被禁言或静音", "It is muted"),
    undelivered: t("没能送达：被拒收、等了太久或已取消", "Not delivered: refused, kept waiting too long or cancelled"),
  })[outcome];
