import { Controller, Param, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { type Page, pageOf, type PageQuery, pageQuery, paginate } from '../http/fields.js';
import { Route } from '../http/route.js';
import { Consumers } from './consumers.js';
import { projectionSchema, type ProjectionStatus } from './projection.contract.js';

const access = 'operator';

@ApiTags('Operations')
@Controller()
export class ProjectionsController {
  constructor(private readonly consumers: Consumers) {}

  @Route('GET /admin/projections', { summary: 'List projections', access, returns: pageOf(projectionSchema) })
  async list(@Query({ schema: pageQuery }) page: PageQuery): Promise<Page<ProjectionStatus>> {
    return paginate(await this.consumers.statuses(this.consumers.all('projection')), ({ name }) => name, page);
  }

  @Route('POST /admin/projections/rebuild', { summary: 'Rebuild every projection', access, status: 202 })
  rebuildAll(): Promise<void> {
    return this.consumers.rebuild(this.consumers.all('projection'));
  }

  @Route('POST /admin/projections/:name/rebuild', {
    summary: 'Rebuild a projection from the log, while the old one serves',
    access,
    status: 202,
    refusals: { 404: 'No such projection.' },
  })
  rebuild(@Param('name') name: string): Promise<void> {
    return this.consumers.rebuild([this.consumers.named('projection', name)]);
  }
}
