{{- $id := list . "gateway" }}
apiVersion: v1
kind: Service
metadata:
  {{- include "rumpus.metadata" $id | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "rumpus.selector" $id | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
{{- with .Values.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "rumpus.metadata" $id | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - hosts: [{{ required "ingress.tlsSecret needs ingress.host" .host | quote }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        # An Ingress cannot refuse a path, so this lists every one but /metrics.
        paths:
          {{- range splitList " " "/ /ws /r /api /static /games /theme /leaderboards /players /healthz /readyz" }}
          - path: {{ . }}
            pathType: {{ ternary "Exact" "Prefix" (eq . "/") }}
            backend:
              service: {name: {{ include "rumpus.name" $id }}, port: {name: http}}
          {{- end }}
{{- end }}
{{- end }}
