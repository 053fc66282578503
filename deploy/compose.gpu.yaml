# Trains on an NVIDIA GPU. The host needs its driver and the NVIDIA Container Toolkit.
# docker compose -f deploy/compose.yaml -f deploy/compose.gpu.yaml up -d --build
services:
  training:
    build:
      args: {TORCH_INDEX: "https://pypi.org/simple"}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
