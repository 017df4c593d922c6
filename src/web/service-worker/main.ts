// Keeps the reader's own files, so that it starts without the server. The account's data never passes through here.
declare const self: ServiceWorkerGlobalScope;
/** The build fills these in. */
declare const ASSETS: string[];
declare const RELEASE: string;

const CACHE_PREFIX = 'feedlog-reader-';
const CACHE = CACHE_PREFIX + RELEASE;
const PAGE_TIMEOUT_MS = 3000;

const page = self.registration.scope;
const assets = new Set(ASSETS.map((path) => new URL(path, page).href));

async function install(): Promise<void> {
  await (await caches.open(CACHE)).addAll([page, ...assets]);
  await self.skipWaiting();
}

async function dropEarlierReleases(): Promise<void> {
  const earlier = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE);
  await Promise.all(earlier.map((name) => caches.delete(name)));
  await self.clients.claim();
}

function cached(url: string): Promise<Response | undefined> {
  return caches.match(url, { cacheName: CACHE, ignoreVary: true });
}

/** The server's page comes first, so that a new release shows at once. */
async function pageFor(request: Request): Promise<Response> {
  const fresh = fetch(request);
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PAGE_TIMEOUT_MS));
  const answer = await Promise.race([fresh.catch(() => undefined), late]);
  return answer && answer.status < 500 ? answer : ((await cached(page)) ?? fresh);
}

self.addEventListener('install', (event) => event.waitUntil(install()));
self.addEventListener('activate', (event) => event.waitUntil(dropEarlierReleases()));
self.addEventListener('fetch', (event) => {
  const { request } = event;
  if (request.mode === 'navigate' && request.url.split(/[?#]/)[0] === page) event.respondWith(pageFor(request));
  else if (assets.has(request.url)) event.respondWith(cached(request.url).then((kept) => kept ?? fetch(request)));
});

export {};
