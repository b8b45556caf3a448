{{- define "rumpus.monitoringMetadata" -}}
{{- $metadata := include "rumpus.metadata" (slice . 0 2) | fromYaml -}}
{{- $_ := merge $metadata.labels (first .).Values.monitoring.labels (last .) -}}
{{- toYaml $metadata -}}
{{- end }}

{{- if .Values.monitoring.serviceMonitor }}
---
# A pod is listed under whichever of these ports it has.
apiVersion: v1
kind: Service
metadata:
  {{- include "rumpus.metadata" (list . "metrics") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "rumpus.release" . | nindent 4 }}
  ports:
    - {name: http, port: 8000, targetPort: http}
    - {name: metrics, port: 9100, targetPort: metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "rumpus.monitoringMetadata" (list . "metrics" dict) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "rumpus.selector" (list . "metrics") | nindent 6 }}
  endpoints:
    # Without honorLabels, the operator's own `service` label would replace ours.
    - {port: http, interval: 15s, honorLabels: true}
    - {port: metrics, interval: 15s, honorLabels: true}
{{- end }}

{{- if .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "rumpus.monitoringMetadata" (list . "rules" dict) | nindent 2 }}
spec:
  {{- .Files.Get "files/rules.yml" | nindent 2 }}
{{- end }}

{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rumpus.monitoringMetadata" (list . "dashboard" (dict "grafana_dashboard" "1")) | nindent 2 }}
data:
  rumpus.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
