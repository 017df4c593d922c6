/** Whether the clock is within `ms` of `time`. A time far in the future, from a clock since corrected, is not recent. */
export function isRecent(time: number, ms: number): boolean {
  return Math.abs(Date.now() - time) < ms;
}
