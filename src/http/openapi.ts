import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { z } from 'zod';
import { VERSION } from '../config/version.js';
import { problemSchema } from './route.js';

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
      .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'opaque' })
      .build();
    const document = SwaggerModule.createDocument(app, base);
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
