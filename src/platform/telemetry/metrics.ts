import { Counter, Histogram } from 'prom-client';

// Metrics that are updated as the work happens. Labels take only values that the code names, so there are few series.

const QUICK = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10];
const SLOW = [0.025, 0.1, 0.5, 2.5, 10, 30, 120];

export const requestSeconds = new Histogram({
  name: 'feedlog_http_request_duration_seconds',
  help: 'Requests answered.',
  labelNames: ['method', 'route', 'status'],
  buckets: QUICK,
});

export const appendSeconds = new Histogram({
  name: 'feedlog_append_duration_seconds',
  help: 'Appends to the event log that were committed.',
  buckets: QUICK,
});

export const appendedRecords = new Counter({
  name: 'feedlog_appended_records_total',
  help: 'Records appended to the event log: one for each event, and one for each part of a big one.',
});

export const pollSeconds = new Histogram({
  name: 'feedlog_poll_duration_seconds',
  help: 'Polls of feeds.',
  labelNames: ['outcome'],
  buckets: SLOW,
});

export const hubDeliveries = new Counter({
  name: 'feedlog_websub_deliveries_total',
  help: "Deliveries from WebSub hubs: stored, polled (answered with a poll) or ignored (not signed with the subscription's secret).",
  labelNames: ['outcome'],
});

export const jobSeconds = new Histogram({
  name: 'feedlog_job_duration_seconds',
  help: 'Attempts at jobs.',
  labelNames: ['kind', 'outcome'],
  buckets: SLOW,
});
