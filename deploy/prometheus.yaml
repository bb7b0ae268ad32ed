global:
  scrape_interval: 15s

scrape_configs:
  - job_name: locksmith
    static_configs:
      - targets: ["locksmith:9464"]
