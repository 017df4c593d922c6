import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Feedlog, type User } from '../support/feedlog.js';
import { type Item, opml, outline, posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();
const folder = join(feedlog.dataDir, 'search');

const search = async (user: User, q: string, rest = '', path = '/userfeeds') =>
  (await user.list(`${path}?q=${encodeURIComponent(q)}${rest}`)).map(({ title }) => title);

async function reader(items: Item[], extra = {}) {
  const user = await feedlog.user();
  const feed = publisher.feed(items);
  const source = await user.ok('POST', '/source', { url: feed.url, ...extra });
  return { user, feed, source };
}

describe('a query', () => {
  const texts = {
    fox: '<p>The <b>qui</b>ck brown fox</p><p>jumps <a href="/hidden">over</a> it &amp; runs</p>',
    dog: 'A brown and quick dog, who doesn’t e-mail',
    latin: 'Crème BRÛLÉE™ in der Straße, Łódź, İstanbul, Ｗｉｄｅ ﬁsh, Œuvre, hy\u00adphen 🦊',
    greek: 'Ο Οδυσσεύς ταξίδεψε',
    russian: 'Зелёная ЁЛКА',
    chinese: '我们在北京大学学习。猫很可爱，用iPhone拍照',
    japanese: '東京タワーへ行きます。都は犬とガラス',
    korean: '서울에서 친구를 만났다',
    thai: 'ฉันชอบกินข้าวผัดมาก',
    hindi: 'हिन्दी किताब',
    arabic: 'اللُّغَة العَرَبِيَّة',
  };
  let user: User;
  beforeAll(async () => {
    ({ user } = await reader(Object.entries(texts).map(([guid, content]) => ({ guid, content }))));
  });

  it.each([
    ['QUICK brown', 'dog fox'],
    ['greek', 'greek'],
    ['"quick brown"', 'fox'],
    ['“quick brown', 'fox'],
    ['"fox jumps"', 'fox'],
    ['"runs fox"', ''],
    ['brown -dog', 'fox'],
    ['brown -"quick brown"', 'dog'],
    ['brown -jum*', 'dog'],
    ['qui', ''],
    ['qui*', 'dog fox'],
    ['"quick bro"*', 'fox'],
    ["doesn't e-mail", 'dog'],
    ['hidden', ''],
    ['amp', ''],
    ['fox OR dog', 'dog fox'],
    ['fox or dog', ''],
    ['title:fox', 'fox'],
    ['title:brown', ''],
    ['?!', ''],
    ['creme brulee strasse lodz istanbul wide fish oeuvre hyphen', 'latin'],
    ['CRE\u0300ME STRAẞE ｌｏｄｚ 🦊', 'latin'],
    ['ΟΔΥΣΣΕΥΣ ταξιδεψε οδυσ*', 'greek'],
    ['зеленая елка', 'russian'],
    ['北京 大学 猫 iphone', 'chinese'],
    ['京', 'chinese japanese'],
    ['京 -北京', 'japanese'],
    ['京北', ''],
    ['习猫', ''],
    ['学习。猫', 'chinese'],
    ['東京　ﾀﾜｰ　犬 ｶﾞﾗｽ', 'japanese'],
    ['カラス', ''],
    ['서울 친구', 'korean'],
    ['서우', ''],
    ['ข้าวผัด', 'thai'],
    ['ขาว', ''],
    ['किताब', 'hindi'],
    ['कताब', ''],
    ['العربية', 'arabic'],
    ['-brown -京 -서울 -ข้าว -creme -οδυσ* -елка', 'arabic hindi'],
  ])('%s finds [%s]', async (q, expected) => {
    expect((await search(user, q)).sort().join(' ')).toBe(expected);
  });

  it('filters nothing when it is blank', async () => {
    expect(await search(user, ' ')).toHaveLength(Object.keys(texts).length);
  });

  it('is never a syntax error', async () => {
    const syntax = fc.constantFrom(
      ...`" ' * - ( ) { } : ^ + , \\ \0 % AND OR NOT NEAR fox 京 \u0301 ¶`.split(' '),
      ' ',
    );
    const queries = fc.array(fc.oneof(syntax, syntax, fc.string({ unit: 'binary', maxLength: 3 })), { maxLength: 12 });
    const many = (sign: string) => Array.from({ length: 330 }, (_, n) => sign + String.fromCharCode(0x4e00 + n));
    for (const parts of [...fc.sample(queries, { seed: 8, numRuns: 300 }), [many('').join(' ')], [many('-').join(' ')]])
      expect(await user.get(`/userfeeds?q=${encodeURIComponent(parts.join(''))}`)).toMatchObject({ status: 200 });
  });

  it('is refused by name past its length', async () => {
    const { body } = await user.get(`/userfeeds?q=${'a'.repeat(1001)}`);
    expect(body).toMatchObject({ status: 400, detail: expect.stringContaining('q:') });
  });
});

describe('fields and dates', () => {
  const document = (tag: string) =>
    JSON.stringify({
      version: 'https://jsonfeed.org/version/1.1',
      title: 'Fields',
      items: [
        { id: '1', title: 'Old', content_text: 'fox', date_published: '2020-03-01T00:00:00Z', tags: [tag] },
        {
          id: '2',
          title: 'New',
          content_text: 'fox',
          url: 'https://example.com/a',
          authors: [{ name: 'Zoë' }],
          date_published: '2021-03-01T00:00:00Z',
        },
      ],
    });

  it('are searched, follow a change of tags, and narrow a bulk mark', async () => {
    const [user, feed] = [await feedlog.user(), publisher.page(document('Animals'))];
    const source = await user.ok('POST', '/source', { url: feed.url });
    expect(await search(user, 'author:zoe url:example.com/a')).toEqual(['New']);
    expect(await search(user, 'tag:animals')).toEqual(['Old']);
    expect(await search(user, 'zoe OR animals OR example')).toEqual([]);
    expect(await search(user, 'fox -date:2020-03')).toEqual(['New']);

    feed.body = document('Plants');
    await user.ok('POST', `/source/${source.id}/refresh`);
    await until(async () => (await search(user, 'tag:plants fox -tag:animals')).length === 1);
    expect(await user.ok('POST', '/userfeeds/read', { q: 'tag:plants OR before:2000' })).toMatchObject({ marked: 1 });
    expect(await search(user, 'fox', '&is_read=false')).toEqual(['New']);
  });

  it('are refused by name past their nesting', async () => {
    const { body } = await (await feedlog.user()).send('POST', '/userfeeds/read', { q: `${'('.repeat(13)}a` });
    expect(body).toMatchObject({ status: 400, detail: 'q: must nest at most 12 parentheses' });
  });
});

describe('results', () => {
  const evens = (items: Item[]) => items.map((item, n) => ({ ...item, content: n % 2 ? 'odd' : 'even' }));

  it('are the list without the query, less what does not match, under every filter', async () => {
    const { user, source } = await reader(evens(posts(1, 12)));
    const category = await user.ok('POST', '/category', { name: 'Second' });
    await user.ok('POST', '/source', { url: publisher.feed(evens(posts(4, 16))).url, category: category.id });
    for (const [n, { id }] of (await user.list('/userfeeds')).entries())
      await user.ok('PUT', `/userfeed/${id}`, { is_read: n % 3 === 0, is_starred: n % 5 < 2, is_bookmarked: n < 7 });

    const filters = ['order=oldest', 'is_read=false', 'is_starred=true&is_read=true', 'is_bookmarked=true'];
    const paths = [...filters, `source=${source.id}`, `category=${category.id}`].map(
      (filter) => `/userfeeds?${filter}`,
    );
    for (const path of [...paths, `/feed/${source.id}?order=newest`]) {
      const expected = (await user.list(path)).filter(({ content }) => content.includes('even'));
      expect(expected).not.toEqual([]);
      expect(await user.list(`${path}&q=even&limit=2`)).toEqual(expected);
      expect(await user.list(`${path}&q=-odd&limit=2`)).toEqual(expected);
    }
  });

  it("are only the user's own, however many of other people's lie between them", async () => {
    const { user, feed } = await reader(posts(1, 2));
    const { user: other } = await reader(posts(1, 2500));
    await user.ok('POST', '/source', { url: publisher.feed(posts(3, 3)).url });
    expect(await search(user, 'post')).toEqual(['Post 3', 'Post 2', 'Post 1']);
    expect(await search(other, 'post', '&limit=1000&content=false')).toHaveLength(2500);

    feed.publish(posts(2, 2));
    const late = await feedlog.user();
    await user.ok('POST', `/source/${(await user.list('/source')).find(({ url }) => url === feed.url).id}/refresh`);
    await late.ok('POST', '/source', { url: feed.url });
    expect(await search(late, 'post')).toEqual(await search(late, ''));
    expect(await search(await feedlog.user(), '-nothing')).toEqual([]);
  });

  it('include every entry that was counted, while an import is under way', async () => {
    const user = await feedlog.user();
    const feeds = Array.from({ length: 100 }, () => publisher.feed(posts(1, 5)));
    await user.ok('POST', '/opml', opml(feeds.map(({ url }) => outline(url))));
    for (let counted = 0; counted < 500;) {
      counted = (await user.ok('GET', '/unread')).total;
      expect((await search(user, 'post', '&limit=1000&content=false')).length).toBeGreaterThanOrEqual(counted);
    }
  });

  it('follow a revision', async () => {
    const { user, feed, source } = await reader([{ guid: 'a', content: 'walrus' }]);
    expect(await search(user, 'walrus')).toEqual(['a']);
    feed.publish([{ guid: 'a', content: 'narwhal' }]);
    await user.ok('POST', `/source/${source.id}/refresh`);
    expect([await search(user, 'walrus'), await search(user, 'narwhal')]).toEqual([[], ['a']]);
  });
});

describe('the index', () => {
  // FTS5 stores a word without the start that it shares with the one before.
  const onDisk = (word: string) =>
    readdirSync(folder).some((file) => readFileSync(join(folder, file), 'latin1').includes(word.slice(3)));

  it("loses an erased private feed's words, earlier revisions included", async () => {
    const secret = { username: 'me', password: 'secret' };
    const { user: other } = await reader([{ guid: 'kept', content: 'private' }], secret);
    const { user, feed, source } = await reader([{ guid: 'a', content: 'xylophonist' }], secret);
    expect(await search(user, 'xylophonist')).toEqual(['a']);
    feed.publish([{ guid: 'a', content: 'zeppelinhangar' }]);
    await user.ok('POST', `/source/${source.id}/refresh`);
    expect(await search(user, 'zeppelinhangar')).toEqual(['a']);
    expect([onDisk('xylophonist'), onDisk('zeppelinhangar')]).toEqual([true, true]);

    await user.ok('DELETE', `/source/${source.id}`);
    await until(() => !onDisk('xylophonist') && !onDisk('zeppelinhangar'));
    expect(await search(other, 'private')).toEqual(['kept']);
  });

  it('comes back after a crash, and when its files are gone, damaged, old or from another log [slow]', async () => {
    const { user, feed, source } = await reader([{ guid: 'a', content: 'heron' }]);
    const old = join(feedlog.dataDir, 'old');
    await search(user, 'heron');
    await feedlog.stop();
    cpSync(folder, old, { recursive: true });
    await feedlog.start();
    feed.publish([{ guid: 'b', content: 'heron' }]);
    await user.ok('POST', `/source/${source.id}/refresh`);

    const stranger = await new Feedlog().start();
    const theirs = await stranger.user();
    await theirs.ok('POST', '/source', { url: publisher.feed(posts(1, 3)).url });
    await search(theirs, 'post');
    await stranger.stop();

    const replace = (from?: string) => {
      rmSync(folder, { recursive: true });
      if (from) cpSync(from, folder, { recursive: true });
    };
    const damage = () => readdirSync(folder).forEach((file) => writeFileSync(join(folder, file), 'not a database'));
    await feedlog.restart('SIGKILL');
    expect(await search(user, 'heron')).toEqual(['b', 'a']);
    for (const mishap of [replace, damage, () => replace(old), () => replace(join(stranger.dataDir, 'search'))]) {
      await feedlog.stop();
      mishap();
      await feedlog.start();
      expect(await search(user, 'heron')).toEqual(['b', 'a']);
    }
    await stranger.destroy();
  }, 120_000);
});
