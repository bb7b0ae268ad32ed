# Seven independent Redis servers, as RedisNodes.txt lists them.
x-redis: &redis
  image: redis:7
  # A node that syncs every write can vote at once after a restart.
  command: [redis-server, --appendonly, "yes", --appendfsync, always]

services:
  redis-1: {<<: *redis, ports: ["127.0.0.1:7001:6379"]}
  redis-2: {<<: *redis, ports: ["127.0.0.1:7002:6379"]}
  redis-3: {<<: *redis, ports: ["127.0.0.1:7003:6379"]}
  redis-4: {<<: *redis, ports: ["127.0.0.1:7004:6379"]}
  redis-5: {<<: *redis, ports: ["127.0.0.1:7005:6379"]}
  redis-6: {<<: *redis, ports: ["127.0.0.1:7006:6379"]}
  redis-7: {<<: *redis, ports: ["127.0.0.1:7007:6379"]}
