apiVersion: v2
name: dagwire
description: Dagwire's servers, a gateway to the one that leads, and workers for each queue
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
