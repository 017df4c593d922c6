import { Controller, Header, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { ApiProduces, ApiTags } from '@nestjs/swagger';
import type { FastifyInstance } from 'fastify';
import { collectDefaultMetrics, Gauge, register, Registry } from 'prom-client';
import { z } from 'zod';
import { requestSeconds } from '../../../platform/telemetry/metrics.js';
import { Route } from '../../../platform/http/route.js';
import { isOutage } from '../../../platform/mongo/mongo.js';
import { Projector } from '../../../platform/projections/runner/projector.js';
import { Consumers } from '../projections/consumers.js';
import { Jobs } from '../admin/jobs.js';

const STATES = ['live', 'rebuilding', 'stuck'];

@ApiTags('Operations')
@Controller()
export class MetricsController implements OnModuleInit {
  constructor(
    private readonly http: HttpAdapterHost,
    private readonly projector: Projector,
    private readonly consumers: Consumers,
    private readonly jobs: Jobs,
  ) {}

  onModuleInit(): void {
    this.http.httpAdapter.getInstance<FastifyInstance>().addHook('onResponse', (request, reply, done) => {
      const labels = { method: request.method, route: request.routeOptions.url ?? 'none', status: reply.statusCode };
      requestSeconds.observe(labels, reply.elapsedTime / 1000);
      done();
    });
  }

  @Route('GET /metrics', { summary: "This process's metrics, for Prometheus", access: 'operator', returns: z.string() })
  @ApiProduces('text/plain')
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  async metrics(): Promise<string> {
    // The default metrics sample the event loop a hundred times a second, so they start only when first requested.
    if (!register.getSingleMetric('process_start_time_seconds')) collectDefaultMetrics();
    const now = new Registry();
    const up = await Promise.all([this.gaugeConsumers(now), this.gaugeJobs(now)].map(unlessUnavailable));
    gauge(now, 'databases_up', 'Whether the log and MongoDB both answered this scrape.').set(Number(up.every(Boolean)));
    return Registry.merge([register, now]).metrics();
  }

  private async gaugeConsumers(registry: Registry): Promise<void> {
    const statuses = await this.consumers.statuses(this.projector.all);
    const lags = gauge(registry, 'consumer_lag', 'How far a projection or saga is behind, in log positions.', 'name');
    const states = gauge(registry, 'consumer_state', '1 for the state that it is in.', 'name', 'state');
    for (const { name, lag, state: current } of statuses) {
      lags.set({ name }, lag);
      for (const state of STATES) states.set({ name, state }, Number(state === current));
    }
  }

  private async gaugeJobs(registry: Registry): Promise<void> {
    const jobs = gauge(registry, 'jobs', 'Jobs in the queue.', 'kind', 'state');
    for (const { kind, state, count } of await this.jobs.counts()) jobs.inc({ kind, state }, count);
  }
}

function gauge(registry: Registry, name: string, help: string, ...labelNames: string[]): Gauge {
  return new Gauge({ name: `feedlog_${name}`, help, labelNames, registers: [registry] });
}

/**
 * False if a database is down. The scrape does not fail then, since an outage is when the other metrics matter most.
 */
async function unlessUnavailable(work: Promise<void>): Promise<boolean> {
  try {
    await work;
    return true;
  } catch (error) {
    if (isOutage(error)) return false;
    throw error;
  }
}
