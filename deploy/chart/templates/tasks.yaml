{{- $namespace := include "dagwire.tasksNamespace" . }}
{{- if eq $namespace .Release.Namespace }}
{{- fail "tasks.namespace must not be the release's own, where a task's pod could mount the servers' secrets" }}
{{- end }}
{{- if .Values.tasks.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace }}
  labels:
    pod-security.kubernetes.io/enforce: baseline
  # It may hold the secrets and volumes of users' pods.
  annotations:
    helm.sh/resource-policy: keep
---
{{- end }}
# All that the kubernetesPod operator needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-pods
  namespace: {{ $namespace }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, patch, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}-pods
  namespace: {{ $namespace }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-pods }
subjects:
  - { kind: ServiceAccount, name: {{ .Release.Name }}-worker, namespace: {{ .Release.Namespace }} }
