# The databases have no passwords, so only the API is published. See docs/deployment.md.
name: feedlog

x-environment: &environment
  HOST: 0.0.0.0
  PORT: 3000
  DATA_DIR: /data
  CHROMIUM_BIN: /usr/bin/chromium
  EVENTSTORE_URL: esdb://eventstore:2113?tls=false
  MONGODB_URI: mongodb://mongo/feedlog
  # Made by whichever node starts first.
  OPERATOR_TOKEN_FILE: /operator/operator.token

x-feedlog: &feedlog
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 25s
  cap_drop: [ALL]
  env_file:
    - path: .env
      required: false
  depends_on:
    eventstore:
      condition: service_healthy
    mongo:
      condition: service_healthy

services:
  api:
    <<: *feedlog
    environment:
      <<: *environment
      ROLES: api
    ports:
      - 127.0.0.1:${PORT:-3000}:3000
    security_opt:
      - no-new-privileges:true
    volumes:
      - api:/data
      - operator:/operator

  worker:
    <<: *feedlog
    environment:
      <<: *environment
      ROLES: worker
    security_opt:
      - no-new-privileges:true
      # Docker's own profile forbids the user namespaces that Chromium's sandbox is made of.
      - seccomp=./config/worker-seccomp.json
    volumes:
      - operator:/operator

  eventstore:
    image: docker.kurrent.io/kurrent-lts/kurrentdb:26.0.3
    restart: unless-stopped
    environment:
      KURRENTDB_CLUSTER_SIZE: 1
      KURRENTDB_INSECURE: 'true'
      KURRENTDB_RUN_PROJECTIONS: None
      # This index would keep each event's stream, type and time after its erasure, and Feedlog does not use it.
      KURRENTDB_SECONDARY_INDEXING__ENABLED: 'false'
      KURRENTDB_TELEMETRY_OPTOUT: 'true'
    volumes:
      - eventstore:/var/lib/kurrentdb
    healthcheck:
      test: [CMD, curl, --fail, --silent, 'http://localhost:2113/health/live']
      interval: 5s
      start_period: 2m

  mongo:
    image: mongo:8
    restart: unless-stopped
    environment:
      # With its allocator's per-core caches on, mongod refuses to start on Linux 6.19 and later.
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    # The slow-query log would hold users' text.
    command: [--quiet, --slowOpSampleRate, '0', --wiredTigerCacheSizeGB, '0.5']
    volumes:
      - mongo:/data/db
    healthcheck:
      test: [CMD, mongosh, --quiet, --eval, 'db.runCommand({ ping: 1 })']
      interval: 10s
      start_period: 2m

volumes:
  api:
  eventstore:
  mongo:
  operator:
