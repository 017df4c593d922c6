import { type Field, Route } from './openapi.js';

const TEXT = { type: 'string', maxLength: 200 };
const PROBLEM = { content: { 'application/problem+json': { schema: {} } } };

const header = (name: string, required = false): Field => ({ name, in: 'header', required, schema: TEXT });

function route(
  name: string,
  parameters: Field[],
  answers: Record<number, string | null>,
  body?: Record<string, object>,
) {
  const [method, path] = name.split(' ') as [string, string];
  const responses = {
    ...Object.fromEntries([400, 401, 403, 404, 413, 415, 422, 431].map((status) => [status, PROBLEM])),
    ...Object.fromEntries(
      Object.entries(answers).map(([status, type]) => [status, type ? { content: { [type]: { schema: {} } } } : {}]),
    ),
  };
  const schema = {
    type: 'object',
    properties: body as Record<string, Field['schema']>,
    required: Object.keys(body ?? {}),
  };
  const requestBody = body && { content: { 'application/json': { schema } } };
  return new Route(method, path, { parameters, requestBody, responses }, () => undefined);
}

const JSON_ANSWER = { 200: 'application/json' };
const FROM_PAGE = [header('Feedlog-Client', true), header('Cookie'), header('Sec-Fetch-Site')];

/** The web reader's own routes, which are not in the OpenAPI document. Only an answer's status and type are checked. */
export const WEB_READER_ROUTES = [
  route('GET /session', FROM_PAGE, JSON_ANSWER),
  route('POST /session', FROM_PAGE, JSON_ANSWER, { username: TEXT, password: TEXT }),
  route('DELETE /session', FROM_PAGE, { 204: null }),
  route('POST /media', [], JSON_ANSWER, { urls: { type: 'array', items: TEXT } }),
  route('GET /media/{key}', [{ name: 'key', in: 'path', required: true, schema: TEXT }, header('Range')], {
    200: 'image/gif',
  }),
];
