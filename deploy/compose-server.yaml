# What every server in compose.yaml and compose-cluster.yaml has in common. Do not start this file.
services:
  server:
    image: ${LOCKSMITH_IMAGE:-locksmith:latest}
    # The image is built here. One of the same name in a public registry is somebody else's.
    pull_policy: never
    restart: unless-stopped
    stop_grace_period: 30s
    mem_limit: 1g
    read_only: true
    # Netty loads its native transport from here.
    tmpfs: ["/tmp:exec,mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 65536
    environment:
      LOCKSMITH_AUTH_TOKEN: ${LOCKSMITH_AUTH_TOKEN:-}
      LOCKSMITH_HTTP_PORT: "9080"
      LOCKSMITH_OBSERVABILITY: "true"
      OTEL_METRICS_EXPORTER: prometheus
    healthcheck:
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/$$LOCKSMITH_HTTP_PORT &&
          printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3 &&
          read -r _ status _ <&3 && [ "$$status" = 200 ]
      interval: 5s
      timeout: 3s
      start_period: 30s
