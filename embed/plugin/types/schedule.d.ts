declare namespace Kumquat {
  interface TaskChange {
    content?: string;
    /** 下一次的时间：ISO、“10分钟后”“明天早上八点”或 Date。 */
    at?: string | Date;
    /** cron 或“每个工作日早上八点”。 */
    repeat?: string;
    interval_seconds?: number;
    /** 还要运行几次；0 表示不限。 */
    count?: number;
  }

  interface Task {
    name: string;
    text: string;
    scope: string;
    user_id: string;
    status: "active" | "paused" | "completed" | "failed" | "cancelled";
    /** ISO 时间；最后一次到点后就没有了。 */
    next_run?: string;
    interval_seconds: number;
    cron: string;
    count: number;
    runs: number;
  }

  /** 以当前用户的权限管理当前会话的任务。做不到时抛出错误。 */
  interface Schedule {
    add(task: TaskChange & { name?: string; user_id?: string }): Promise<Task>;
    list(user_id?: string): Promise<Task[]>;
    get(name: string, user_id?: string): Promise<Task>;
    modify(name: string, change: TaskChange, user_id?: string): Promise<Task>;
    cancel(name: string, user_id?: string): Promise<Task>;
    pause(name: string, user_id?: string): Promise<Task>;
    resume(name: string, user_id?: string): Promise<Task>;
  }

  interface BareContext {
    readonly schedule: Schedule;
  }
}

/** 按规则反复运行。只能写在最外层；name 显示在控制台。 */
declare function cron(repeat: string, run: (ctx: Kumquat.BareContext) => unknown, name?: string): void;
