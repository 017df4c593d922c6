import { Body, Controller, Param, Query, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { By, type Caller } from '../../../platform/http/access.js';
import { type Page, pageOf, type PageQuery, pageQuery, paginate } from '../../../platform/http/fields.js';
import { Route } from '../../../platform/http/route.js';
import { Consumers } from './consumers.js';
import {
  projectionSchema,
  type ProjectionStatus,
  sagaSchema,
  type SagaStatus,
  type Skip,
  skipBody,
  type Verification,
  verificationSchema,
} from './projection.contract.js';
import { Verifier } from './verifier.js';

const access = 'operator';
const MISSING = { 404: 'There is none of that name.' };
const RETRY = { summary: 'Try the event that it is stuck on again', access, status: 202, refusals: MISSING } as const;
const SKIP = {
  summary: 'Go on without the event that it is stuck on',
  description: 'The log records this, so that a rebuild passes over the same event for as long as it fails.',
  access,
  status: 202,
  refusals: { ...MISSING, 409: 'It is not stuck on that event.' },
} as const;

@ApiTags('Operations')
@Controller()
export class ProjectionsController {
  constructor(
    private readonly consumers: Consumers,
    private readonly verifier: Verifier,
  ) {}

  @Route('GET /admin/projections', { summary: 'List projections', access, returns: pageOf(projectionSchema) })
  async list(@Query({ schema: pageQuery }) page: PageQuery): Promise<Page<ProjectionStatus>> {
    return paginate(await this.consumers.statuses(this.consumers.all('projection')), ({ name }) => name, page);
  }

  @Route('POST /admin/projections/rebuild', { summary: 'Rebuild every projection', access, status: 202 })
  rebuildAll(@By() caller: Caller): Promise<void> {
    return this.consumers.rebuild(caller, this.consumers.all('projection'));
  }

  @Route('POST /admin/projections/:name/rebuild', {
    summary: 'Rebuild a projection from the log, while the old one serves',
    access,
    status: 202,
    refusals: MISSING,
  })
  rebuild(@By() caller: Caller, @Param('name') name: string): Promise<void> {
    return this.consumers.rebuild(caller, [this.consumers.named('projection', name)]);
  }

  @Route('DELETE /admin/projections/:name/rebuild', {
    summary: 'Cancel a rebuild',
    access,
    refusals: { ...MISSING, 409: 'No rebuild is under way.' },
  })
  cancel(@By() caller: Caller, @Param('name') name: string): Promise<void> {
    return this.consumers.cancelRebuild(caller, this.consumers.named('projection', name));
  }

  @Route('POST /admin/projections/:name/verify', {
    summary: 'Compare a projection with a replay of the log',
    description: 'Changes nothing, and takes somewhat longer than a rebuild. Closing the connection ends it.',
    access,
    returns: verificationSchema,
    refusals: { ...MISSING, 409: 'The check could not be completed; `detail` says why.' },
  })
  verify(@Param('name') name: string, @Res({ passthrough: true }) reply: FastifyReply): Promise<Verification> {
    const left = new AbortController();
    reply.raw.once('close', () => left.abort());
    return this.verifier.verify(this.consumers.named('projection', name), left.signal);
  }

  @Route('POST /admin/projections/:name/retry', RETRY)
  retry(@By() caller: Caller, @Param('name') name: string): Promise<void> {
    return this.consumers.retry(caller, this.consumers.named('projection', name));
  }

  @Route('POST /admin/projections/:name/skip', SKIP)
  skip(@By() caller: Caller, @Param('name') name: string, @Body({ schema: skipBody }) body: Skip): Promise<void> {
    return this.consumers.skip(caller, this.consumers.named('projection', name), body);
  }

  @Route('GET /admin/sagas', {
    summary: 'List sagas',
    description: 'They act on the world, so none can be rebuilt.',
    access,
    returns: pageOf(sagaSchema),
  })
  async listSagas(@Query({ schema: pageQuery }) page: PageQuery): Promise<Page<SagaStatus>> {
    const statuses = await this.consumers.statuses(this.consumers.all('saga'));
    return paginate(
      statuses.map((status) => sagaSchema.parse(status)),
      ({ name }) => name,
      page,
    );
  }

  @Route('POST /admin/sagas/:name/retry', RETRY)
  retrySaga(@By() caller: Caller, @Param('name') name: string): Promise<void> {
    return this.consumers.retry(caller, this.consumers.named('saga', name));
  }

  @Route('POST /admin/sagas/:name/skip', SKIP)
  skipInSaga(@By() caller: Caller, @Param('name') name: string, @Body({ schema: skipBody }) body: Skip): Promise<void> {
    return this.consumers.skip(caller, this.consumers.named('saga', name), body);
  }
}
