# `docker compose up` plays a sample game, and prints the address of its viewer.
services:
  demo:
    build: .
    image: understudy
    command: [demo, --seconds, "86400", arena, --, --speed, "1"]
    environment:
      UNDERSTUDY_TOKEN: ${UNDERSTUDY_TOKEN:-}
    ports:
      - 127.0.0.1:7412:7412
    read_only: true
    cap_drop: [ALL]
