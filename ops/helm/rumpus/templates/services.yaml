{{- range list "gateway" "matchmaker" "scorekeeper" }}
{{- include "rumpus.service" (dict "root" $ "part" . "args" (list .) "own" (get $.Values .)) }}
{{- end }}
{{- range splitList "," (include "rumpus.games" .) }}
{{- $own := mustMergeOverwrite (deepCopy $.Values.worker) (get $.Values.games .) }}
{{- include "rumpus.service" (dict "root" $ "part" (printf "worker-%s" .) "args" (list "worker" .) "own" $own) }}
{{- end }}
