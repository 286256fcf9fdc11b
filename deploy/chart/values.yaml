# Built from deploy/Dockerfile.
image:
  repository: dagwire
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Where browsers reach the console, for sign-in and for links in alerts. Default: the ingress's host.
publicUrl: ""

server:
  # One leads, and the others stand by.
  replicas: 2
  # Holds DAGWIRE_DATABASE_URL, DAGWIRE_ADMIN_TOKEN and DAGWIRE_ENCRYPTION_KEY. Default: RELEASE-server.
  secret: ""
  args: []
  env: []
  volumes: []
  volumeMounts: []
  resources:
    requests: { cpu: 500m, memory: 256Mi }
    limits: { memory: 2Gi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

gateway:
  replicas: 2
  image: haproxy:3.2-alpine
  resources:
    requests: { cpu: 50m, memory: 64Mi }
    limits: { memory: 512Mi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

ingress:
  # There is an Ingress once this is set.
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}

# A Deployment for each entry, which takes the queue of its name and may change anything in workerDefaults.
workers:
  default: {}

workerDefaults:
  # Default: the entry's name.
  queues: []
  # Without autoscaling.
  replicas: 2
  concurrency: 16
  # The folder in the image. Empty for workers that have none.
  dags: /app/dags
  # How long a worker that is told to stop may take to finish its tasks.
  graceSeconds: 3600
  # Holds DAGWIRE_TOKEN. Default: RELEASE-worker.
  secret: ""
  # A whole reference, such as registry.example.com/gpu:3. Default: the image above.
  image: ""
  args: []
  env: []
  volumes: []
  volumeMounts: []
  resources:
    requests: { cpu: "1", memory: 1Gi }
    limits: { memory: 4Gi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # Needs dagwire_queue_demand in the cluster's external metrics API.
  autoscaling:
    enabled: false
    minReplicas: 1
    maxReplicas: 10

# Of the workers' service account, as a cloud's workload identity needs.
serviceAccountAnnotations: {}

# Where kubernetesPod runs, apart from the servers' secrets.
tasks:
  # Default: RELEASE-tasks.
  namespace: ""
  createNamespace: true
