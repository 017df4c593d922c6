import { marksOf, zip } from '../../../imports/support.js';
import { importFile, starredItems } from '../../../support/imports.js';
import { opml, outline } from '../../../support/publisher.js';
import { Workload } from './workload.js';

/** Imports one file after another, and starts again any that a fault has stopped. */
export class Importing extends Workload {
  private files = 0;
  private current?: { file: Buffer; marks: Record<string, string>; id?: string };
  /** What the completed imports have brought, as `marksOf` gives it. */
  private readonly marks: Record<string, string> = {};

  async setUp() {
    this.current = this.newFile();
    await this.finishCurrent();
  }

  async step() {
    const current = (this.current ??= this.newFile());
    current.id ??= (await this.client.ok('POST', '/import/file', current.file)).id;
    const { status, error, skipped } = await this.client.ok('GET', `/import/${current.id}`);
    if (status === 'failed') {
      expect(error).toMatch(/Feedlog stopped|database|MongoDB|Try again/i);
      current.id = undefined;
    } else if (status === 'completed') {
      expect(skipped).toEqual([]);
      Object.assign(this.marks, current.marks);
      this.current = undefined;
    }
  }

  async audit() {
    await this.finishCurrent();
    expect(await marksOf(this.client)).toEqual(this.marks);
    expect(await this.client.list('/source?limit=1000')).toHaveLength(this.files);
  }

  private async finishCurrent() {
    if (!this.current) return;
    expect(await importFile(this.client, this.current.file)).toMatchObject({ status: 'completed', skipped: [] });
    Object.assign(this.marks, this.current.marks);
    this.current = undefined;
  }

  /** A new feed, with a star on one of its two entries and on one that it no longer offers. */
  private newFile() {
    const number = ++this.files;
    const [gone, starred, plain] = [`gone-${number}`, `starred-${number}`, `plain-${number}`];
    const { url } = this.publisher.feed([{ guid: starred }, { guid: plain }]);
    const stars = [gone, starred].map((guid) => ({ guid, title: guid, origin: { streamId: `feed/${url}` } }));
    const file = zip({ 'feeds.opml': opml([outline(url)]), 'starred.json': starredItems(stars) });
    return { file, marks: { [gone]: 'kept starred', [starred]: 'starred', [plain]: '' } };
  }
}
