{{- $name := printf "%s-server" .Release.Name }}
{{- $server := .Values.server }}
{{- $scope := dict "root" . "part" $server "own" (dict) }}
# A leader and its standbys. Each has a Service of its own, so workers and the gateway can seek the one that leads.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
spec:
  replicas: {{ $server.replicas }}
  serviceName: {{ $name }}
  minReadySeconds: 5
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: {{ $name }} }
  template:
    metadata:
      labels: { app.kubernetes.io/name: {{ $name }} }
      annotations: {{ toJson $server.podAnnotations }}
    spec:
      {{- include "dagwire.podSpec" $scope | nindent 6 }}
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: {{ $name }} }
      containers:
        - name: server
          image: {{ include "dagwire.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: {{ concat (list "server" "--host" "0.0.0.0" "--port" "4800" "--data" "/data") $server.args | toJson }}
          env: {{ include "dagwire.env" $scope }}
          envFrom:
            - secretRef: { name: {{ $server.secret | default $name | quote }} }
          ports:
            - { name: http, containerPort: 4800 }
          # A start can wait for a migration.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
          # Not /readyz: only the leader passes that, and a rollout would wait for a standby for ever.
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          {{- include "dagwire.container" $scope | nindent 10 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: {{ $name }} }
{{- range $index := until (int $server.replicas) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-{{ $index }}
spec:
  selector:
    statefulset.kubernetes.io/pod-name: {{ $name }}-{{ $index }}
  ports:
    - { name: http, port: 4800, targetPort: http }
{{- end }}
