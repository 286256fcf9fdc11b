{{- define "dagwire.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "dagwire.tasksNamespace" -}}
{{ .Values.tasks.namespace | default (printf "%s-tasks" .Release.Name) }}
{{- end }}

{{- define "dagwire.serverUrls" -}}
{{- range $index := until (int .Values.server.replicas) }}
{{- if $index }},{{ end }}http://{{ $.Release.Name }}-server-{{ $index }}:4800
{{- end }}
{{- end }}

{{/* The rest take the root as "root", and the values of a server, gateway or worker as "part". */}}

{{- define "dagwire.podSpec" -}}
enableServiceLinks: false
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- range $field, $value := pick .part "nodeSelector" "tolerations" "affinity" "volumes" }}
{{- with $value }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "dagwire.container" -}}
resources: {{ toJson .part.resources }}
{{- with .part.volumeMounts }}
volumeMounts: {{ toJson . }}
{{- end }}
securityContext:
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
{{- end }}

{{/* "own" has the chart's variables, each of which gives way to one of the same name in the part's env. */}}
{{- define "dagwire.env" -}}
{{- $own := .own }}
{{- $ingress := .root.Values.ingress }}
{{- $hostUrl := and $ingress.host (printf "http%s://%s" (ternary "s" "" (ne $ingress.tlsSecret "")) $ingress.host) }}
{{- with .root.Values.publicUrl | default $hostUrl }}{{ $_ := set $own "DAGWIRE_PUBLIC_URL" . }}{{ end }}
{{- $env := .part.env }}
{{- range .part.env }}{{ $_ := unset $own .name }}{{ end }}
{{- range $name, $value := $own }}{{ $env = append $env (dict "name" $name "value" $value) }}{{ end }}
{{- toJson $env }}
{{- end }}
