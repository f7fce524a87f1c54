apiVersion: 1

providers:
  - name: retrospan
    type: file
    options:
      path: /etc/grafana/dashboards
