import type { OpenAPIObject, SwaggerCustomOptions } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { forSwaggerUi } from './examples.js';
import type { Operation } from './operation.js';

/** Markdown. The links are relative, so that they also work behind a reverse proxy. */
export const INTRODUCTION = `A feed reader and a scrape-and-process pipeline. Bodies are JSON or forms. Errors are RFC 9457 problems.

This page is the API's reference. People read their feeds in [the reader](./), and the operator has [the console](./console).

To try the API here:

1. Sign up with \`POST /user\`, under **Accounts**. If the server already has an account, first press **Authorize** and enter the operator's
   token, from \`operator.token\` in the data folder, under \`operator\`.
2. Get a token from \`POST /token\`.
3. Press **Authorize** and enter it under \`bearer\`. This browser keeps it until you press **Logout** there.

In an example, replace a word in capitals, such as \`ENTRY_ID\`, with a value of your own.`;

/** Nest's template has no place for a tag in its head. */
const ADD_VIEWPORT = `document.head.append(
  Object.assign(document.createElement('meta'), { name: 'viewport', content: 'width=device-width, initial-scale=1' }),
);`;

const STYLES = `
.swagger-ui .topbar { display: none; }
.swagger-ui .info { margin: 24px 0; }
@media (max-width: 700px) {
  .swagger-ui .wrapper { padding: 0 8px; }
  .swagger-ui .opblock .opblock-summary-method { min-width: 60px; font-size: 12px; }
  .swagger-ui .opblock .opblock-summary-path-description-wrapper { flex-wrap: wrap; min-width: 0; }
  .swagger-ui .opblock .opblock-summary-path { max-width: 100%; overflow-wrap: anywhere; }
  .swagger-ui .opblock .opblock-section-header { flex-wrap: wrap; gap: 8px; }
  .swagger-ui .opblock-description-wrapper, .swagger-ui .table-container, .swagger-ui .responses-inner { padding: 8px; }
  .swagger-ui .parameters :is(tbody, tr, td), .swagger-ui .responses-table > tbody,
  .swagger-ui .responses-table > tbody > tr, .swagger-ui .responses-table > tbody > tr > td { display: block; width: 100%; max-width: none; }
  .swagger-ui .parameters, .swagger-ui .responses-table { display: block; }
  .swagger-ui .parameters thead, .swagger-ui .responses-table > thead, .swagger-ui .response-col_links { display: none !important; }
  .swagger-ui select { max-width: 100%; }
  .swagger-ui .dialog-ux .modal-ux { width: 96vw; min-width: 0; }
  .swagger-ui .json-schema-2020-12, .swagger-ui .model-box { overflow-x: auto; }
}`;

export const DOCS_PAGE: SwaggerCustomOptions = {
  jsonDocumentUrl: 'openapi.json',
  raw: ['json'],
  customSiteTitle: 'Feedlog API',
  customJsStr: ADD_VIEWPORT,
  customCss: STYLES,
  patchDocumentOnRequest: (request, _reply, document) =>
    (request as FastifyRequest).url.includes('openapi.json') ? document : forPage(document),
  // With all sections open, Swagger UI has so many rows that it renders only those in view, and a browser cannot find the others.
  swaggerOptions: { validatorUrl: null, docExpansion: 'none', persistAuthorization: true, tryItOutEnabled: true },
};

function forPage(document: OpenAPIObject): OpenAPIObject {
  const copy = structuredClone(document);
  for (const { requestBody } of Object.values(copy.paths).flatMap((item) => Object.values(item) as Operation[])) {
    if (requestBody) requestBody.content = forSwaggerUi(requestBody.content);
  }
  return copy;
}
