name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  embedded-log:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container: node:20-bookworm
    steps:
      - uses: actions/checkout@v5
      - run: bash .ci/run

  eventstoredb:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    container: node:24-bookworm
    strategy:
      fail-fast: false
      matrix:
        include:
          - image: docker.eventstore.com/eventstore/eventstoredb-ee:24.10
            env:
              EVENTSTORE_CLUSTER_SIZE: 1
              EVENTSTORE_INSECURE: true
              EVENTSTORE_RUN_PROJECTIONS: None
              EVENTSTORE_TELEMETRY_OPTOUT: true
          - image: docker.kurrent.io/kurrent-lts/kurrentdb:26.0.3
            env:
              KURRENTDB_CLUSTER_SIZE: 1
              KURRENTDB_INSECURE: true
              KURRENTDB_RUN_PROJECTIONS: None
              KURRENTDB_TELEMETRY_OPTOUT: true
    services:
      eventstore:
        image: ${{ matrix.image }}
        env: ${{ matrix.env }}
        options: --health-cmd "curl --fail http://localhost:2113/health/live" --health-interval 5s --health-retries 24
    env:
      TEST_EVENTSTORE_URL: esdb://eventstore:2113?tls=false
    steps:
      - uses: actions/checkout@v5
      - run: bash .ci/run

  compose:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: docker compose up --detach --wait --scale worker=2
      - name: Sign up
        run: curl --fail-with-body http://localhost:3000/user -d username=me -d 'password=correct horse battery'
      - if: failure()
        run: docker compose logs
