import { refuseUnknownFields } from '../../src/platform/http/server/unknown-fields.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { routesOf } from '../support/generators/openapi.js';
import { posts, Publisher } from '../support/publisher.js';
import { appUser } from '../support/clients/reader-app.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const VALUE = 'a-value-that-must-not-be-echoed';
const refusal = (detail: RegExp) => ({ status: 400, body: { detail: expect.stringMatching(detail) } });

it('refuses an unknown field in the query and the body of every route, without echoing its value', async () => {
  const user = await feedlog.user();
  const routes = (await routesOf(feedlog.anonymous)).filter(
    ({ path }) => !/^\/(reader|accounts|v2|websub)\//.test(path),
  );
  const faults = [];
  for (const { name, method, path, callers, bodyTypes, operation } of routes) {
    const client = callers.join() === 'operator' ? feedlog.operator : user;
    const url = path.replace(/\{\w+\}/g, '1');
    const takesFile = bodyTypes.length > 0 && !bodyTypes.includes('application/json');
    const answers = [await client.send(method, `${url}?mistake=${VALUE}`)];
    if (method !== 'GET' && !takesFile) answers.push(await client.send(method, url, { mistake: VALUE }));
    for (const { status, text } of answers) {
      if (status !== 400 || !text.includes('mistake: ') || text.includes(VALUE)) faults.push(`${name}: ${text}`);
    }
    const body = operation.requestBody?.content['application/json']?.schema;
    if (body && body.additionalProperties !== false) faults.push(`${name}: OpenAPI allows other fields`);
  }
  expect(routes.length).toBeGreaterThan(50);
  expect(faults).toEqual([]);
});

it('names the nearest known field', async () => {
  const user = await feedlog.user();
  expect(await user.get('/userfeeds?starred=true')).toMatchObject(refusal(/^starred: .* is_starred\?$/));
  expect(await user.send('POST', '/scrape', { url: publisher.origin, target_language: 'es' })).toMatchObject(
    refusal(/^target_language: .* targetLanguage\?$/),
  );
  expect(await feedlog.anonymous.send('POST', '/token', { username: user.username, pasword: PASSWORD })).toMatchObject(
    refusal(/^pasword: .* password\?$/),
  );
});

it('asks for a token before it looks at fields', async () => {
  expect((await feedlog.anonymous.get('/userfeeds?starred=true')).status).toBe(401);
});

it('looks inside objects, lists and alternatives, and leaves a free map alone', () => {
  const actions = { anyOf: [{ type: 'string' }, { properties: { read: {}, star: {} } }] };
  const schema = { properties: { rules: { items: { properties: { actions } } }, headers: { type: 'object' } } };
  const check = (body: object) => () => refuseUnknownFields('body', body, schema);
  expect(check({ rules: [{ actions: { read: true } }], headers: { any: 'thing' } })).not.toThrow();
  expect(check({ rules: [{}, { actions: { starr: true } }] })).toThrow(/^rules\.1\.actions\.starr: .* star\?$/);
  expect(check({ constructor: 1 })).toThrow(/^constructor: /);
});

it("refuses entry filters on an entry's comments", async () => {
  const { user, source, ids } = await appUser(feedlog, publisher);
  expect(await user.get(`/feed/${ids[0]}?is_read=false`)).toMatchObject(refusal(/^is_read: /));
  expect((await user.get(`/feed/${ids[0]}?limit=1`)).status).toBe(200);
  expect((await user.get(`/feed/${source.id}?is_read=false`)).status).toBe(200);
});

it('takes a source, an entry and a category back as it gave them, and changes nothing', async () => {
  const { user, feed, source, ids, refresh } = await appUser(feedlog, publisher);
  const [category] = await user.list('/categories');
  const events = () => feedlog.operator.ok('GET', `/admin/events?stream=reader-${user.id}`);
  const before = await events();
  for (const [path, resource] of [
    [`/source/${source.id}`, await user.ok('GET', `/source/${source.id}`)],
    [`/userfeed/${ids[0]}`, await user.ok('GET', `/userfeed/${ids[0]}`)],
    [`/category/${category.id}`, category],
  ]) {
    expect(await user.ok('PUT', path, resource)).toEqual(resource);
  }
  expect(before.items).not.toEqual([]);
  expect((await events()).items).toEqual(before.items);

  feed.publish(posts(1, 4), 'A new title');
  await refresh();
  expect((await user.ok('GET', `/source/${source.id}`)).name).toBe('A new title');
});

it('ignores the fields that reader apps add', async () => {
  const { app, ids } = await appUser(feedlog, publisher);
  expect(await app.ids('client=app&ck=1700000000&output=json')).toEqual(ids);
  await app.write('edit-tag?client=app', `i=${ids[0]}&T=token&async=true`);
});
