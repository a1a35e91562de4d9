import type { ComponentChildren } from "preact";
import { useAction } from "./action";
import { Button } from "./Button";
import { ProblemNotice } from "./Notice";

interface Props {
  /** The words on the submit button. */
  action: string;
  onSubmit: () => unknown;
  /** More buttons, before the submit button. */
  actions?: ComponentChildren;
  /** Holds back submitting; the fields stay open. */
  disabled?: boolean;
  children?: ComponentChildren;
}

/** Submits on Enter, shows that it is working, and shows a failure above its buttons. */
export function Form({ action, onSubmit, actions, disabled, children }: Props) {
  const { busy, problem, run, dismiss } = useAction();
  return (
    <form
      class="stack"
      onInput={dismiss}
      onSubmit={(event) => {
        event.preventDefault();
        run(onSubmit);
      }}
    >
      {children}
      <ProblemNotice problem={problem} />
      <div class="row end">
        {actions}
        <Button kind="primary" submit busy={busy} disabled={disabled}>
          {action}
        </Button>
      </div>
    </form>
  );
}
