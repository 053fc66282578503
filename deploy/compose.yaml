# deploy/new-env roadqa.example.org
# docker compose -f deploy/compose.yaml up -d --build
name: roadqa

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-roadqa: &roadqa
  <<: *service
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  read_only: true
  cap_drop: [ALL]
  # Each container has its own. They hold only copies and work in progress.
  volumes: [/data, /tmp]
  stop_grace_period: 30s
  environment: &environment
    ROADQA_URL: https://${ROADQA_HOST:?Run deploy/new-env first}
    ROADQA_LOG_FORMAT: json
    ROADQA_SECRET_KEY: ${ROADQA_SECRET_KEY:?Run deploy/new-env first}
    DATABASE_URL: postgresql://roadqa:${DATABASE_PASSWORD:?Run deploy/new-env first}@postgis/roadqa
    REDIS_URL: redis://:${REDIS_PASSWORD:?Run deploy/new-env first}@redis/0
    STORAGE_URL: s3+plain://roadqa:${S3_SECRET:?Run deploy/new-env first}@s3:8333/roadqa
  # Any other of RoadQA's variables, such as EMAIL_URL.
  env_file: [{path: roadqa.env, required: false}]
  depends_on:
    postgis: {condition: service_healthy}
    redis: {condition: service_healthy}
    s3: {condition: service_healthy}

x-worker: &worker
  <<: *roadqa
  healthcheck:
    test: [CMD-SHELL, "find /tmp/heartbeat -mmin -1 | grep -q ."]
    interval: 15s
    start_period: 5m

services:
  proxy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    environment:
      ROADQA_HOST: ${ROADQA_HOST}
      ROADQA_TLS: ${ROADQA_TLS:-}
      ROADQA_UPSTREAMS: web:8000
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, ./certificates:/certificates:ro, proxy:/data]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
    depends_on:
      web: {condition: service_healthy}

  web:
    <<: *roadqa
    command: [web, --host, 0.0.0.0, --processes, "${WEB_PROCESSES:-2}"]
    environment:
      <<: *environment
      # Its port is not published, so only the proxy reaches it from outside.
      FORWARDED_ALLOW_IPS: "*"

  worker:
    <<: *worker
    command: [worker, --queue, quick, --queue, batch, --queue, live, --heartbeat, /tmp/heartbeat]

  training:
    <<: *worker
    command: [worker, --queue, training, --heartbeat, /tmp/heartbeat]

  # docker compose -f deploy/compose.yaml run --rm backup
  backup:
    <<: *roadqa
    profiles: [tools]
    restart: "no"
    entrypoint: [sh, -c]
    command: ["roadqa backup --out /backups/roadqa-$$(date -u +%Y%m%dT%H%M%SZ).zip"]
    volumes: [/data, /tmp, backups:/backups]
    healthcheck: {disable: true}

  postgis:
    <<: *service
    image: postgis/postgis:17-3.5
    command: [postgres, -c, max_connections=200, -c, shared_buffers=1GB]
    shm_size: 1g
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Run deploy/new-env first}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
      - ./create-database.sh:/docker-entrypoint-initdb.d/20_roadqa.sh:ro
    healthcheck:
      # By address, since the server that runs the first scripts listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 5s
      start_period: 2m

  redis:
    <<: *service
    image: redis:7-alpine
    # It holds nothing that must outlast it.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    # Its master, volumes and filer ask for no key, so they stay on the container's loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=4096
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: roadqa
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET}
    volumes: [files:/data]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 2m

volumes:
  backups:
  database:
  files:
  proxy:
