import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { z } from 'zod';
import { VERSION } from '../config/version.js';
import { problemSchema } from './route.js';

const BEARER = { type: 'http', scheme: 'bearer', bearerFormat: 'opaque' } as const;

/** Serves `/openapi.json` and `/docs`. The document is made on first use, which keeps it out of start-up. */
export function serveDocs(app: INestApplication): void {
  const describe = (): OpenAPIObject => {
    const base = new DocumentBuilder()
      .setTitle('Feedlog')
      .setDescription(
        'A feed reader and a scrape-and-process pipeline. Bodies are JSON or forms. Errors are RFC 9457 problems.',
      )
      .setVersion(VERSION)
      .setOpenAPIVersion('3.1.0')
      .addBearerAuth({ ...BEARER, description: "A user's login token or API key." })
      .addBearerAuth({ ...BEARER, description: "The operator's token." }, 'operator')
      .build();
    const document = SwaggerModule.createDocument(app, base);
    for (const { post, put, delete: erase } of Object.values(document.paths)) {
      for (const operation of [post, put, erase]) completeBody(operation?.requestBody as Body | undefined);
    }
    const schemas = {
      ...document.components?.schemas,
      Problem: z.toJSONSchema(problemSchema, { target: 'openapi-3.0' }) as object,
    };
    return { ...document, components: { ...document.components, schemas } };
  };
  SwaggerModule.setup('docs', app, describe, {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Feedlog API',
    swaggerOptions: { validatorUrl: null },
  });
}

interface Body {
  required: boolean;
  content: Partial<Record<string, { schema: { required?: string[]; minProperties?: number } }>>;
}

/** Every JSON body may be a form instead, and one that needs no field may be left out. */
function completeBody(body: Body | undefined): void {
  const json = body?.content['application/json'];
  if (!body || !json) return;
  body.content['application/x-www-form-urlencoded'] = json;
  body.required = Boolean(json.schema.required ?? json.schema.minProperties);
}
