import type { Client } from '../support/client.js';
import type { Page, Publisher } from '../support/publisher.js';

/** An item of a JSON Feed. */
export type Story = { title: string } & Record<string, unknown>;

let items = 0;

/** A feed to which a test adds items, and a user's source of it. */
export class Source {
  id = '';
  private readonly items: Story[] = [];
  private readonly page: Page;

  constructor(
    private readonly publisher: Publisher,
    ...stories: Story[]
  ) {
    this.page = publisher.page('');
    this.offer(stories);
  }

  get url() {
    return this.page.url;
  }

  async addTo(user: Client, options = {}) {
    this.id = (await user.ok('POST', '/source', { url: this.url, ...options })).id;
    return this;
  }

  offer(stories: Story[]) {
    for (const story of stories) {
      const id = String(++items);
      this.items.unshift({
        id,
        url: `${this.publisher.origin}/stories/${id}`,
        content_html: `<p>Text ${id}</p>`,
        ...story,
      });
    }
    this.page.body = JSON.stringify({
      version: 'https://jsonfeed.org/version/1.1',
      title: 'Stories',
      items: this.items,
    });
  }

  publish(user: Client, ...stories: Story[]) {
    this.offer(stories);
    return user.ok('POST', `/source/${this.id}/refresh`);
  }
}

export const titled = (...titles: string[]): Story[] => titles.map((title) => ({ title }));

/** The sorted titles of a list. */
export async function titles(user: Client, filter = ''): Promise<string[]> {
  return (await user.list(`/userfeeds?limit=1000&content=false&${filter}`)).map(({ title }) => title).sort();
}
