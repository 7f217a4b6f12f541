apiVersion: apps/v1
kind: Deployment
metadata:
  name: understudy-servers
spec:
  selector:
    matchLabels: {app: understudy-server}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  minReadySeconds: 10 # time for the balancer to find a new server before an old one drains
  template:
    metadata:
      labels: {app: understudy-server}
    spec:
      terminationGracePeriodSeconds: 45 # longer than the drain
      automountServiceAccountToken: false
      # Otherwise the Service named understudy would add variables that start with UNDERSTUDY_.
      enableServiceLinks: false
      containers:
        - name: server
          image: understudy
          env:
            - name: UNDERSTUDY_TOKEN
              valueFrom:
                secretKeyRef: {name: understudy, key: token}
            - {name: UNDERSTUDY_LOG_FORMAT, value: json}
          ports:
            - {name: games, containerPort: 7411}
            - {name: http, containerPort: 7412}
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
---
# One address for each server, full or draining ones too: the balancer does its own health checks, and a named
# match on a full server must still be found.
apiVersion: v1
kind: Service
metadata:
  name: understudy-servers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: understudy-server}
  ports:
    - {name: games, port: 7411}
    - {name: http, port: 7412}
---
# Grows well before the servers are full, which is at 85% of their CPU, and shrinks slowly, since bots that move
# to another server start their memories afresh.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: understudy-servers
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: understudy-servers}
  minReplicas: 2
  maxReplicas: 100
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 900
      policies:
        - {type: Pods, value: 1, periodSeconds: 120}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: understudy-servers
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: understudy-server}
