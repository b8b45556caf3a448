# `docker compose up`, then open http://localhost:8000. See docs/compose.md.
name: rumpus

x-service: &service
  # Built once, by the gateway below, and never fetched.
  image: ${COMPOSE_PROJECT_NAME:-rumpus}-service
  pull_policy: never
  restart: unless-stopped
  read_only: true
  # It collects the programs that a stopped job had started.
  init: true
  cap_drop: [ALL]
  stop_grace_period: 20s
  depends_on:
    redis:
      condition: service_healthy
  volumes:
    - redis-password:/run/redis-password:ro
  environment: &settings
    # It holds the URL of the Redis below, with its password. A RUMPUS_REDIS_URL of yours wins.
    RUMPUS_SECRETS_DIR: /run/redis-password/single
    # Docker draws its networks from these ranges, and only the balancer can be reached from outside.
    RUMPUS_TRUSTED_PROXIES: ${RUMPUS_TRUSTED_PROXIES:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
    # The rest are passed on from your shell or from .env, when set there.
    RUMPUS_ACCEPTED_SECRETS:
    RUMPUS_ACCEPT_DATA_LOSS:
    RUMPUS_ADDRESS_LOGINS:
    RUMPUS_ADDRESS_READS:
    RUMPUS_ADDRESS_ROOMS:
    RUMPUS_ADDRESS_SLOW_ROOMS:
    RUMPUS_ADDRESS_SOCKETS:
    RUMPUS_ADDRESS_WORK:
    RUMPUS_ADDRESS_WRONG_CODES:
    RUMPUS_API_KEY:
    RUMPUS_BLOCKED_WORDS:
    RUMPUS_CHAT:
    RUMPUS_FRAME_ANCESTORS:
    RUMPUS_GAMES:
    RUMPUS_GAME_FILES:
    RUMPUS_GRACE_SECONDS:
    RUMPUS_GUESTS:
    RUMPUS_HISTORY_DAYS:
    RUMPUS_REPLAY_DAYS:
    RUMPUS_IDLE_SECONDS:
    RUMPUS_SLOW_SECONDS:
    RUMPUS_JOB_MEMORY_MB:
    RUMPUS_JOB_PROCESSES:
    RUMPUS_JWKS_ALLOW_HTTP:
    RUMPUS_JWKS_URL:
    RUMPUS_JWT_AUDIENCE:
    RUMPUS_JWT_CLAIMS:
    RUMPUS_JWT_ISSUER:
    RUMPUS_JWT_SECRET:
    RUMPUS_LOGIN_SECONDS:
    RUMPUS_LOGIN_URL:
    RUMPUS_LOG_FORMAT:
    RUMPUS_LOG_LEVEL:
    RUMPUS_MASTER_TIMEOUT_SECONDS:
    RUMPUS_MOVE_SECONDS:
    RUMPUS_ORIGINS:
    RUMPUS_PARTITIONS:
    RUMPUS_PUBLIC_URL:
    RUMPUS_PUSH_SERVICES:
    RUMPUS_RATE_LIMIT:
    RUMPUS_REDIS_REPLICAS:
    RUMPUS_REDIS_URL:
    RUMPUS_RESULTS:
    RUMPUS_RULE_SECONDS:
    RUMPUS_SECRET:
    RUMPUS_SENTINEL_PASSWORD:
    RUMPUS_STARTUP_SECONDS:
    RUMPUS_SUCCESSOR_SECONDS:
    RUMPUS_THEME:
    RUMPUS_TIME_SCALE:
    RUMPUS_TITLE:
    RUMPUS_LANGUAGES:
    RUMPUS_UNREADABLE_SECONDS:
    RUMPUS_WEBHOOK_EVENTS:
    RUMPUS_WEBHOOK_SECRET:
    RUMPUS_WEBHOOK_URL:

x-worker: &worker
  <<: *service
  # Jobs and their libraries expect a writable /tmp, and some load compiled code from it.
  tmpfs:
    - /tmp:exec,mode=1777,size=256m

services:
  balancer:
    image: ${HAPROXY_IMAGE:-haproxy:3.2-alpine}
    restart: unless-stopped
    ports:
      - ${PORT:-8000}:8000
    environment:
      OUTER_PROXIES: ${OUTER_PROXIES:-}
    volumes:
      - ./ops/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    sysctls:
      # Each socket takes a local port towards its gateway. The usual range holds only 28,000.
      net.ipv4.ip_local_port_range: 9000 65535
      net.core.somaxconn: 65535
    depends_on:
      gateway:
        condition: service_healthy

  gateway:
    <<: *service
    build:
      context: .
      dockerfile: ops/Dockerfile
      args:
        PYTHON_IMAGE: ${PYTHON_IMAGE:-python:3.13-slim}
    command: gateway --host 0.0.0.0
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD, python, -S, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 5s
      start_period: 60s

  matchmaker:
    <<: *service
    command: matchmaker --metrics-host 0.0.0.0 --metrics-port 9100

  tictactoe:
    <<: *worker
    command: worker tictactoe --metrics-host 0.0.0.0 --metrics-port 9100

  minesweeper:
    <<: *worker
    command: worker minesweeper --metrics-host 0.0.0.0 --metrics-port 9100

  impostor:
    <<: *worker
    command: worker impostor --metrics-host 0.0.0.0 --metrics-port 9100

  scorekeeper:
    <<: *service
    command: scorekeeper --metrics-host 0.0.0.0 --metrics-port 9100
    depends_on:
      redis:
        condition: service_healthy
      postgres:
        condition: service_healthy
    volumes:
      - redis-password:/run/redis-password:ro
      - postgres-password:/run/postgres-password:ro
    environment:
      <<: *settings
      RUMPUS_DATABASE_URL: ${RUMPUS_DATABASE_URL:-postgresql://rumpus@postgres/rumpus}
      PGPASSFILE: /run/postgres-password/pgpass

  # It runs before Redis and PostgreSQL, and exits. Any image with a shell would do.
  passwords:
    image: ${REDIS_IMAGE:-redis:8-alpine}
    entrypoint: [sh, /make-passwords]
    network_mode: none
    environment:
      POSTGRES_PASSWORD:
    volumes:
      - ./ops/compose/make-passwords:/make-passwords:ro
      - redis-password:/run/redis-password
      - postgres-password:/run/postgres-password

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17-alpine}
    restart: unless-stopped
    depends_on:
      passwords:
        condition: service_completed_successfully
    environment:
      POSTGRES_USER: rumpus
      POSTGRES_DB: rumpus
      # The entrypoint's Bash takes POSTGRES_PASSWORD from this file. Not every image reads POSTGRES_PASSWORD_FILE.
      BASH_ENV: /run/postgres-password/environment
    volumes:
      - results:/var/lib/postgresql/data
      - postgres-password:/run/postgres-password:ro
      - ./ops/compose/postgres-ready:/postgres-ready:ro
    healthcheck:
      test: [CMD, sh, /postgres-ready]
      interval: 2s
      start_period: 60s

  redis:
    image: ${REDIS_IMAGE:-redis:8-alpine}
    restart: unless-stopped
    depends_on:
      passwords:
        condition: service_completed_successfully
    command: >-
      redis-server --include /run/redis-password/redis.conf --appendonly yes --appendfsync always --save ""
      --maxmemory ${REDIS_MAXMEMORY:-1gb}
    volumes:
      - rooms:/data
      - redis-password:/run/redis-password:ro
      - ./ops/compose/redis-cli:/usr/local/sbin/redis-cli:ro
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      start_period: 60s

  # These two run only with `--profile metrics`. They have no login, so they are published to this machine alone.
  prometheus:
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    profiles: [metrics]
    restart: unless-stopped
    ports:
      - 127.0.0.1:${PROMETHEUS_PORT:-9090}:9090
    volumes:
      - ./ops/prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./ops/helm/rumpus/files/rules.yml:/etc/prometheus/rules.yml:ro
      - metrics:/prometheus

  grafana:
    image: ${GRAFANA_IMAGE:-grafana/grafana:12.1.0}
    profiles: [metrics]
    restart: unless-stopped
    ports:
      - 127.0.0.1:${GRAFANA_PORT:-3000}:3000
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      # Or admin:admin would still open its API.
      GF_AUTH_BASIC_ENABLED: "false"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/rumpus.json
    volumes:
      - ./ops/prometheus/grafana.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - ./ops/helm/rumpus/files/dashboard.json:/etc/grafana/rumpus.json:ro

volumes:
  rooms:
  results:
  metrics:
  redis-password:
  postgres-password:
