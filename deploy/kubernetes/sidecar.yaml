# saidwhy beside an app, as a native sidecar (Kubernetes 1.29 or later): it is ready before the app
# starts, and is stopped only after the app has exited. Replace both images, and make the Secret:
#   kubectl create secret generic saidwhy --from-literal=SAIDWHY_ADMIN_TOKEN=... \
#     --from-literal=SAIDWHY_DATABASE_URL=postgresql://...
# With one database, all pods share one budget and one review queue, and both outlive the pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  replicas: 2
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # A Service called saidwhy would otherwise set SAIDWHY_PORT to a URL.
      enableServiceLinks: false
      # The app's own time to finish its streams, and then saidwhy's to stop.
      terminationGracePeriodSeconds: 630
      initContainers:
        - name: saidwhy
          image: localhost/saidwhy:0.2.0
          restartPolicy: Always
          # Only this pod can reach the traffic port.
          args: [serve, --host, 127.0.0.1, --port, "8080", --upstream, "https://api.openai.com/v1"]
          envFrom:
            - secretRef: {name: saidwhy}
          env:
            - {name: SAIDWHY_AUDITOR_MEMORY_MB, value: "2048"}
          ports:
            - {name: saidwhy-admin, containerPort: 9464}
          startupProbe:
            httpGet: {path: /readyz, port: 9464}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: 9464}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: 9464}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 500m, memory: 1536Mi}
            limits: {memory: 3Gi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: saidwhy-tmp, mountPath: /tmp}
      containers:
        - name: app
          image: localhost/your-app:1
          env:
            - {name: OPENAI_BASE_URL, value: "http://127.0.0.1:8080/v1"}
      volumes:
        - name: saidwhy-tmp
          emptyDir: {}
