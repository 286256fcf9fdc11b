{{- $account := printf "%s-worker" .Release.Name }}
{{- $cluster := dict "conn_type" "kubernetes" "extra" (dict "in_cluster" true "namespace" (include "dagwire.tasksNamespace" .)) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  annotations: {{ toJson .Values.serviceAccountAnnotations }}
{{- range $group, $changes := .Values.workers }}
{{- $name := printf "%s-%s" $account $group }}
{{- $worker := mergeOverwrite (deepCopy $.Values.workerDefaults) $changes }}
{{- $queues := $worker.queues | default (list $group) }}
{{- $own := dict "DAGWIRE_URL" (include "dagwire.serverUrls" $) "DAGWIRE_CONN_KUBERNETES_DEFAULT" (toJson $cluster) }}
{{- $scope := dict "root" $ "part" $worker "own" $own }}
{{- $args := list "worker" "--queues" (join "," $queues) "--concurrency" (toString $worker.concurrency) }}
{{- $args = concat $args (list "--grace" (printf "%ds" (int $worker.graceSeconds))) }}
{{- with $worker.dags }}{{ $args = concat $args (list "--dags" .) }}{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  {{- if not $worker.autoscaling.enabled }}
  replicas: {{ $worker.replicas }}
  {{- end }}
  # A worker has no port to probe. One that cannot start exits, and then the old ones stay.
  minReadySeconds: 10
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 100% }
  selector:
    matchLabels: { app.kubernetes.io/name: {{ $name }} }
  template:
    metadata:
      labels: { app.kubernetes.io/name: {{ $name }} }
      annotations: {{ toJson $worker.podAnnotations }}
    spec:
      {{- include "dagwire.podSpec" $scope | nindent 6 }}
      serviceAccountName: {{ $account }}
      # Longer than --grace, so that the worker can report what it had to cut short.
      terminationGracePeriodSeconds: {{ add $worker.graceSeconds 30 }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: {{ $worker.image | default (include "dagwire.image" $) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: {{ concat $args $worker.args | toJson }}
          env: {{ include "dagwire.env" $scope }}
          envFrom:
            - secretRef: { name: {{ $worker.secret | default $account | quote }} }
          {{- include "dagwire.container" $scope | nindent 10 }}
{{- if $worker.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ $name }} }
  minReplicas: {{ $worker.autoscaling.minReplicas }}
  maxReplicas: {{ $worker.autoscaling.maxReplicas }}
  metrics:
    # Running tasks count too: by the waiting ones alone, workers that had just caught up would be removed.
    - type: External
      external:
        metric:
          name: dagwire_queue_demand
          selector:
            matchExpressions:
              - { key: queue, operator: In, values: {{ toJson $queues }} }
        target: { type: AverageValue, averageValue: {{ quote $worker.concurrency }} }
{{- end }}
{{- end }}
