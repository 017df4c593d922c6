import { STATUS_CODES } from 'node:http';
import { applyDecorators, type ArgumentsHost, Catch, type ExceptionFilter, UseFilters } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { sendProblem } from '../../platform/http/problem.filter.js';
import { Problem } from '../../platform/primitives/problems.js';

/** A page that could not be had. Its status is never 502, on which the SDKs send the request again. */
export class ScrapeProblem extends Problem {
  constructor(
    readonly status: 408 | 422,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Adds the members that Firecrawl's clients read to each problem document. */
@Catch()
class FirecrawlErrors implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendProblem(error, host.switchToHttp().getResponse<FastifyReply>(), (status, detail) => ({
      success: false,
      error: detail,
      code: error instanceof ScrapeProblem ? error.code : STATUS_CODES[status]?.toUpperCase().replaceAll(' ', '_'),
    }));
  }
}

/** Marks a controller as part of Firecrawl's API. */
export const FirecrawlApi = applyDecorators(ApiTags('Firecrawl'), UseFilters(new FirecrawlErrors()));
