# Servers behind HAProxy:
#   UNDERSTUDY_TOKEN=... docker compose -f deploy/compose.yaml up --scale server=3
name: understudy
services:
  server:
    build: ..
    image: understudy
    environment:
      UNDERSTUDY_TOKEN: ${UNDERSTUDY_TOKEN:?set UNDERSTUDY_TOKEN to a long random text}
      UNDERSTUDY_LOG_FORMAT: json
    stop_grace_period: 45s # longer than the drain
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    deploy:
      resources:
        limits: {cpus: "2", memory: 2G}

  balancer:
    image: haproxy:2.6
    environment:
      SERVICE: server
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    ports:
      - ${PUBLISH_ON:-127.0.0.1}:7411:7411
      - ${PUBLISH_ON:-127.0.0.1}:7412:7412
    restart: unless-stopped
    depends_on: [server]
