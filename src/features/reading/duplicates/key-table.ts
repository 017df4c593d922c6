const FIRST_CAPACITY = 1024;
/** A look-up reads no more than this, so a key that a publisher gives to all entries cannot make it slow. */
const MAX_CHAIN = 2048;

/** A hash table from keys to entry ids, in typed arrays: 20 bytes for each pair, where a `Map` takes about 80. */
export class KeyTable {
  size = 0;
  /** The low 32 bits of each key. Pairs are numbered from 1, so 0 ends a chain. */
  private tags = new Int32Array(FIRST_CAPACITY);
  private ids = new Float64Array(FIRST_CAPACITY);
  private nextInChain = new Int32Array(FIRST_CAPACITY);
  private chains = new Int32Array(FIRST_CAPACITY);

  add(key: number, id: number): void {
    if (this.size + 1 === this.ids.length) this.grow();
    const pair = ++this.size;
    this.tags[pair] = key;
    this.ids[pair] = id;
    this.link(pair);
  }

  /** The ids that were added with this key, and rarely some of another key. */
  candidates(key: number): number[] {
    const [tag, found] = [key | 0, [] as number[]];
    let pair = this.chains[tag & (this.chains.length - 1)] as number;
    for (let read = 0; pair !== 0 && read < MAX_CHAIN; read++, pair = this.nextInChain[pair] as number)
      if (this.tags[pair] === tag) found.push(this.ids[pair] as number);
    return found;
  }

  private link(pair: number): void {
    const chain = (this.tags[pair] as number) & (this.chains.length - 1);
    this.nextInChain[pair] = this.chains[chain] as number;
    this.chains[chain] = pair;
  }

  private grow(): void {
    const [{ tags, ids }, capacity] = [this, 2 * this.ids.length];
    (this.tags = new Int32Array(capacity)).set(tags);
    (this.ids = new Float64Array(capacity)).set(ids);
    [this.nextInChain, this.chains] = [new Int32Array(capacity), new Int32Array(capacity)];
    for (let pair = 1; pair <= this.size; pair++) this.link(pair);
  }
}
