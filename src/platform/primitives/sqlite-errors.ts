/** Runs `work` in a thread. A SqliteError would lose its message on the way to the main thread, so it becomes an Error. */
export function withPlainErrors<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new Error(String(error));
  }
}

/** Whether SQLite found its file damaged. The error's code does not survive the way from another thread. */
export function isCorruption(error: unknown): boolean {
  return /malformed|corrupt|not a database/i.test(String(error));
}
