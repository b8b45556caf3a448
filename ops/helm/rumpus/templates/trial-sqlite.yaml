{{- if not .Values.secrets.RUMPUS_DATABASE_URL }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "rumpus.metadata" (list . "results") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  {{- include "rumpus.claim" .Values.sqlite.storage | nindent 2 }}
{{- end }}
