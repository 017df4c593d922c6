/** Counts how often each text occurs. */
export class Tally {
  private readonly counts = new Map<string, number>();

  add(text: string): this {
    this.counts.set(text, this.of(text) + 1);
    return this;
  }

  of(text: string): number {
    return this.counts.get(text) ?? 0;
  }
}
