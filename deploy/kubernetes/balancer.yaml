# One balancer, since it alone knows which server has each named match.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: understudy-balancer
spec:
  replicas: 1
  selector:
    matchLabels: {app: understudy-balancer}
  template:
    metadata:
      labels: {app: understudy-balancer}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: haproxy
          image: haproxy:2.6
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - {name: SERVICE, value: "understudy-servers.$(NAMESPACE).svc.cluster.local"}
          ports:
            - {name: games, containerPort: 7411}
            - {name: websocket, containerPort: 7412}
          volumeMounts:
            - {name: configuration, mountPath: /usr/local/etc/haproxy, readOnly: true}
          resources:
            requests: {cpu: "1", memory: 512Mi}
          readinessProbe:
            tcpSocket: {port: games}
          livenessProbe:
            tcpSocket: {port: games}
          securityContext:
            runAsNonRoot: true
            runAsUser: 99
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: configuration
          configMap: {name: understudy-balancer}
---
# Games set UNDERSTUDY_ADDR=understudy:7411.
apiVersion: v1
kind: Service
metadata:
  name: understudy
spec:
  selector: {app: understudy-balancer}
  ports:
    - {name: games, port: 7411}
    - {name: websocket, port: 7412}
