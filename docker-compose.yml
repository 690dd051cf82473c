# docker compose up -d                  one server on a volume, at http://127.0.0.1:8000
# docker compose up -d https            the same, behind HTTPS for the local network
# docker compose up -d proxy            the cluster: PostgreSQL, two replicas and HTTPS
# docker compose up -d edge             the server, and a device that syncs from it
#
# Settings and secrets come from a .env file beside this one. See docs/operations.md.
name: artglance

x-service: &service
  build: .
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  logging: &logging
    driver: local # rotates

x-settings: &settings
  ARTGLANCE_ADMIN_KEY:
  ARTGLANCE_WORKERS:
  ARTGLANCE_PUBLIC:
  ARTGLANCE_PUBLIC_RATE:
  ARTGLANCE_PUBLIC_FIELDS:
  ARTGLANCE_CORS_ORIGINS:
  ARTGLANCE_LANGUAGE:
  ARTGLANCE_LOG_LEVEL:
  TZ: # show dates and daily counts follow it
  # Docker's own networks. Only the proxy and this machine can reach a server.
  ARTGLANCE_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16

x-replica: &replica
  <<: *service
  profiles: [cluster]
  environment:
    <<: *settings
    ARTGLANCE_DATABASE_URL: postgresql://artglance@database/artglance
    PGPASSWORD: ${POSTGRES_PASSWORD:-}
  depends_on:
    database: { condition: service_healthy }

x-caddy: &caddy
  image: caddy:2
  restart: unless-stopped
  logging: *logging
  ports: ["80:80", "443:443"]
  volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

services:
  artglance:
    <<: *service
    environment: *settings
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data"]

  https:
    <<: *caddy
    profiles: [https]
    environment:
      SITE_ADDRESS: ${SITE_ADDRESS:-localhost}
      SITE_STORAGE: /data/caddy
      SITE_SERVERS: artglance:8000
    depends_on: [artglance]

  database:
    image: postgres:15
    profiles: [cluster]
    restart: unless-stopped
    logging: *logging
    environment:
      POSTGRES_USER: artglance
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # it refuses to start without one
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=artglance]
      interval: 3s
      retries: 20

  replica-1: *replica
  replica-2: *replica

  proxy:
    <<: *caddy
    profiles: [cluster]
    environment:
      SITE_ADDRESS: ${SITE_ADDRESS:-localhost}
      SITE_STORAGE: /data/caddy
      SITE_SERVERS: replica-1:8000 replica-2:8000
    depends_on: [replica-1, replica-2]

  edge:
    <<: *service
    profiles: [edge]
    command:
      - artglance-edge
      - sync
      - ${EDGE_SERVER:-http://artglance:8000}
      - --bundle=/data/museum.bundle
      - --every=60
    environment:
      ARTGLANCE_KEY: # a key with the role edge
    volumes: ["bundle:/data"]
    healthcheck: { disable: true }
    depends_on: [artglance]

volumes:
  data:
  database:
  certificates:
  bundle:
