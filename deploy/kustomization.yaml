# kubectl create secret generic understudy --from-literal=token="$(openssl rand -hex 16)"
# kubectl apply -k deploy
resources:
  - kubernetes/servers.yaml
  - kubernetes/balancer.yaml
configMapGenerator:
  - name: understudy-balancer
    files: [haproxy.cfg]
images:
  - name: understudy
    newName: registry.example.com/understudy # where you pushed the image
    newTag: 0.1.0
