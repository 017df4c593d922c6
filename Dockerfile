FROM node:24-bookworm-slim AS build
# For the native packages, where no prebuilt one can be downloaded.
RUN apt-get update && apt-get install -y --no-install-recommends python3 make g++ ca-certificates
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund && JOBS=max npm rebuild better-sqlite3 argon2
COPY nest-cli.json tsconfig.json ./
COPY config config
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation apertium apertium-eng-spa \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
# A new volume takes its owner from the folder that it covers.
RUN ln -s /app/dist/main.js /usr/local/bin/feedlog && install -d -o node -g node -m 700 /data /operator
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 DATA_DIR=/data
# So that glibc gives freed memory back. See docs/deployment.md.
ENV MALLOC_ARENA_MAX=2 MALLOC_MMAP_THRESHOLD_=131072
USER node
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/health/ready`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["feedlog"]
CMD ["serve"]
