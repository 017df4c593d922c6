/** Why a step of a task failed. The message is fit to show to the user who asked, and holds no secret. */
export abstract class StepError<Code extends string = string> extends Error {
  constructor(
    readonly code: Code,
    message: string,
    /** Whether trying again later may help. */
    readonly retryable = false,
    /** The least time to wait before that, if known. */
    readonly retryAfterMs?: number,
  ) {
    super(message);
    this.name = new.target.name;
  }
}
