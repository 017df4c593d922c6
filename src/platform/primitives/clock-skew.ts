/** How far the clocks of two nodes may differ. A stored "now" that is further ahead came from a clock that was wrong. */
export const CLOCK_SKEW_MS = 60_000;
