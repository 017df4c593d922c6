import type { RequestListener } from 'node:http';
import type { Client } from './client.js';
import type { Page, Publisher } from './publisher.js';
import { until } from './until.js';

export const PARAGRAPHS = [
  'The harbour council has opened a wonderful tidal power station, and the people of the town are delighted with it.',
  'Tidal turbines under the old stone bridge now supply clean electricity to the hospital, the school and the fish market.',
  'Engineers say that tidal power is reliable, because the moon keeps a better timetable than the coastal wind.',
  'The harbour council hopes that island communities will copy the excellent design and enjoy lower energy bills.',
];

export function article(paragraphs = PARAGRAPHS, { title = 'Tidal power comes to town', lang = 'en' } = {}) {
  const body = paragraphs.map((paragraph) => `<p>${paragraph}</p>`).join('\n');
  return `<!doctype html><html lang="${lang}"><title>${title}</title><nav><a href="/">Front page</a></nav>
    <article><h1>${title}</h1>${body}</article><footer>All rights reserved</footer></html>`;
}

export const SPANISH = article(
  [
    'La casa nueva es excelente y todos los vecinos del pueblo están muy felices con el jardín hermoso.',
    'El perro come en la cocina mientras los niños leen un libro maravilloso con sus buenos amigos.',
  ],
  { title: 'La casa', lang: 'es' },
);

/** Starts a task, and gives its path. */
export async function scrape(client: Client, url: string, options = {}) {
  return `/scrape/${(await client.ok('POST', '/scrape', { url, ...options })).taskId}`;
}

export function ended(client: Client, path: string) {
  return until(async () => {
    const task = await client.ok('GET', path);
    return ['completed', 'failed'].includes(task.status) && task;
  }, 50_000);
}

export async function scraped(client: Client, url: string, options = {}) {
  return ended(client, await scrape(client, url, options));
}

export async function eventTypes(client: Client, path: string) {
  return (await client.list(`${path}/history`)).map(({ type }) => type);
}

/** A page that answers nobody until it is opened. */
export function gated(publisher: Publisher, body = article()) {
  const page = publisher.page(body);
  const waiting = new Set<Parameters<RequestListener>[1]>();
  page.handler = (_, response) => waiting.add(response.on('close', () => waiting.delete(response)));
  const open = () => {
    page.handler = undefined;
    for (const response of waiting) response.end(body);
  };
  return Object.assign(page, { waiting, open });
}

/** Keeps the bodies that are posted to a page, which answers with `statuses` in turn and then with its own. */
export function receiver(page: Page, ...statuses: number[]) {
  const bodies: string[] = [];
  page.handler = (request, response) => {
    void request.toArray().then((chunks) => {
      bodies.push(Buffer.concat(chunks).toString());
      response.writeHead(statuses.shift() ?? page.status, page.headers).end(page.body);
    });
  };
  return Object.assign(page, { bodies });
}
