# The service with Redis. Profiles: gpu, monitoring, orthanc. See docs/deployment.md.
#   echo "CXRDRAFT_API_KEYS=$(openssl rand -hex 24)" > .env && docker compose up --build
name: cxrdraft

x-environment: &environment
  # Without a key the service says so and exits.
  CXRDRAFT_API_KEYS: ${CXRDRAFT_API_KEYS:-}
  # Inside the container. In .env, CXRDRAFT_PORT chooses the port on the host.
  CXRDRAFT_HOST: 0.0.0.0
  CXRDRAFT_PORT: 8000
  # A proxy on the host arrives from Docker's gateway. Only its X-Forwarded-Proto is used.
  FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-*}
  CXRDRAFT_REDIS_URL: ${CXRDRAFT_REDIS_URL:-redis://redis:6379/0}
  CXRDRAFT_PACS_URL: ${CXRDRAFT_PACS_URL:-${ORTHANC_PASSWORD:+http://cxrdraft:${ORTHANC_PASSWORD:-}@orthanc:8042/dicom-web}}

x-service: &service
  env_file:
    - path: .env
      required: false
  environment: *environment
  volumes:
    - drafts:/var/lib/cxrdraft
    - cache:/tmp/cache
  networks:
    default:
      aliases: [cxrdraft]
  depends_on: [redis]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  stop_grace_period: 45s
  restart: unless-stopped

services:
  cxrdraft:
    <<: *service
    image: cxrdraft:cpu
    build: {context: ., target: cpu}
    ports: ["127.0.0.1:${CXRDRAFT_PORT:-8000}:8000"]

  cxrdraft-gpu:
    <<: *service
    profiles: [gpu]
    image: cxrdraft:gpu
    build: {context: ., target: gpu, args: {CUDA: "${CUDA:-13.0}"}}
    ports: ["127.0.0.1:8001:8000"]
    # Triton loads the kernels that it compiles from here, and Docker's default is noexec.
    tmpfs: ["/tmp:exec"]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  redis:
    image: redis:7.2-alpine
    # A cache: bounded, never written to disk, and open to this file's containers alone.
    command: redis-server --save "" --maxmemory 256mb --maxmemory-policy allkeys-lru --protected-mode no
    user: redis
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.0.2
    environment:
      # Anyone on this host may look, and nobody may log in.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/cxrdraft.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    depends_on: [prometheus]
    restart: unless-stopped

  orthanc:
    profiles: [orthanc]
    image: jodogne/orthanc-plugins:1.12.9
    entrypoint:
      - sh
      - -c
      # Of several keys, it takes the first.
      - |
        : "$${ORTHANC_PASSWORD:?set it in .env}"
        CXRDRAFT_API_KEY=$${CXRDRAFT_API_KEY%%,*} exec Orthanc /etc/orthanc
    environment:
      CXRDRAFT_URL: http://cxrdraft:8000
      CXRDRAFT_API_KEY: ${ORTHANC_API_KEY:-${CXRDRAFT_API_KEYS:-}}
      ORTHANC_PASSWORD: ${ORTHANC_PASSWORD:-}
      ORTHANC_PLUGINS: /usr/local/share/orthanc/plugins
      PACS_AET: ${PACS_AET:-}
      PACS_HOST: ${PACS_HOST:-}
      PACS_PORT: ${PACS_PORT:-104}
    volumes:
      - ./deploy/orthanc:/etc/orthanc:ro
      - orthanc:/var/lib/orthanc/db
    ports: ["127.0.0.1:8042:8042", "127.0.0.1:4242:4242"]
    init: true
    restart: unless-stopped

volumes:
  drafts:
  cache:
  prometheus:
  orthanc:
