apiVersion: v1
kind: Service
metadata:
  name: {{ include "saidwhy.name" . }}
  labels: {{- include "saidwhy.labels" . | nindent 4 }}
spec:
  selector: {{- include "saidwhy.selector" (list . "serve") | nindent 4 }}
  ports:
    - {name: traffic, port: 8080, targetPort: traffic}
    - {name: admin, port: 9464, targetPort: admin}
