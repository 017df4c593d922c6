import { type CallHandler, type ExecutionContext, Injectable, type NestInterceptor } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { map, type Observable } from 'rxjs';
import { Settings } from '../../../platform/config/settings.js';
import { publicUrl } from '../../../platform/http/origin.js';
import type { Source } from './subscription.contract.js';

type WithIcon = Partial<Pick<Source, 'iconUrl'>>;
type Answer = (WithIcon & { items?: WithIcon[]; sources?: WithIcon[] }) | undefined;

/** Completes the `iconUrl` of an answer's source or sources, since only the request shows this server's address. */
@Injectable()
export class AbsoluteIconUrls implements NestInterceptor<Answer, Answer> {
  constructor(private readonly settings: Settings) {}

  intercept(context: ExecutionContext, next: CallHandler<Answer>): Observable<Answer> {
    const origin = publicUrl(this.settings, context.switchToHttp().getRequest<FastifyRequest>());
    return next.handle().pipe(
      map((answer) => {
        for (const source of answer?.items ?? answer?.sources ?? [answer])
          if (source?.iconUrl) source.iconUrl = origin + source.iconUrl;
        return answer;
      }),
    );
  }
}
