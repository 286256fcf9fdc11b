{{- $name := printf "%s-gateway" .Release.Name }}
{{- $gateway := .Values.gateway }}
{{- $scope := dict "root" . "part" $gateway }}
{{- define "dagwire.haproxy" -}}
global
  maxconn 10000

defaults
  mode http
  timeout connect 2s
  timeout client 2m
  timeout server 2m
  timeout tunnel 1h

listen dagwire
  bind :4800
  monitor-uri /gatewayz
  option forwardfor
  option httpchk GET /readyz
  timeout check 10s
  default-server check inter 500ms rise 1 fall 1
  {{- range $index := until (int .Values.server.replicas) }}
  server server-{{ $index }} {{ $.Release.Name }}-server-{{ $index }}:4800
  {{- end }}
{{- end }}
{{- $config := include "dagwire.haproxy" . }}
# One address for browsers, scripts and an Ingress. It forwards to whichever server passes /readyz.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
data:
  haproxy.cfg: |
    {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  replicas: {{ $gateway.replicas }}
  selector:
    matchLabels: { app.kubernetes.io/name: {{ $name }} }
  template:
    metadata:
      labels: { app.kubernetes.io/name: {{ $name }} }
      # HAProxy reads its file only at start.
      annotations: {{ merge (dict "checksum/config" (sha256sum $config)) $gateway.podAnnotations | toJson }}
    spec:
      {{- include "dagwire.podSpec" $scope | nindent 6 }}
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: haproxy
          image: {{ $gateway.image | quote }}
          ports:
            - { name: http, containerPort: 4800 }
          readinessProbe:
            httpGet: { path: /gatewayz, port: http }
            periodSeconds: 2
          volumeMounts:
            - { name: config, mountPath: /usr/local/etc/haproxy, readOnly: true }
          {{- include "dagwire.container" $scope | nindent 10 }}
      volumes:
        - name: config
          configMap: { name: {{ $name }} }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector: { app.kubernetes.io/name: {{ $name }} }
  ports:
    - { name: http, port: 4800, targetPort: http }
