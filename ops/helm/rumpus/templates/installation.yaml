{{- $id := list . "installation" }}
{{- with lookup "v1" "ConfigMap" .Release.Namespace (include "rumpus.name" $id) }}
{{- if ne (int .data.partitions) (int $.Values.partitions) }}
{{- fail (printf "partitions: this installation has %s, and that cannot be changed in place" .data.partitions) }}
{{- end }}
{{- end }}
# Redis keeps the first count. This keeps the autoscalers from being given another.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rumpus.metadata" $id | nindent 2 }}
data:
  partitions: {{ int .Values.partitions | quote }}
