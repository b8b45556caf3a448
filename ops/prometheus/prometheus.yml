# For `docker compose --profile metrics up`. Docker's DNS lists every replica of a service.
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: rumpus-gateway
    dns_sd_configs:
      - names: [gateway]
        type: A
        port: 8000
        refresh_interval: 10s

  - job_name: rumpus-worker
    dns_sd_configs:
      - names: [matchmaker, scorekeeper, tictactoe, minesweeper, impostor]
        type: A
        port: 9100
        refresh_interval: 10s
