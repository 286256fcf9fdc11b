# PostgreSQL, a server and two workers. docs/kubernetes.md says how to set the secrets.
name: dagwire

x-dagwire: &dagwire
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: dagwire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=dagwire]
      interval: 2s
      retries: 30

  server:
    <<: *dagwire
    command: [server, --host, 0.0.0.0, --data, /data]
    environment:
      DAGWIRE_DATABASE_URL: postgresql://dagwire:${POSTGRES_PASSWORD}@postgres/dagwire
      DAGWIRE_ADMIN_TOKEN: ${DAGWIRE_ADMIN_TOKEN:?Set DAGWIRE_ADMIN_TOKEN in deploy/.env}
      DAGWIRE_ENCRYPTION_KEY: ${DAGWIRE_ENCRYPTION_KEY:?Set DAGWIRE_ENCRYPTION_KEY in deploy/.env}
    ports:
      - 127.0.0.1:4800:4800
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4800/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 5s
      retries: 12

  worker:
    <<: *dagwire
    command: [worker, --dags, /app/dags, --grace, 5m]
    # Longer than --grace, so that the worker can report what it had to cut short.
    stop_grace_period: 5m30s
    scale: 2
    environment:
      DAGWIRE_URL: http://server:4800
      DAGWIRE_TOKEN: ${DAGWIRE_WORKER_TOKEN:-}
    volumes:
      - ${DAGS_FOLDER:-../dags}:/app/dags:ro
    depends_on:
      server:
        condition: service_healthy

volumes:
  postgres:
