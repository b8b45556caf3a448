apiVersion: v2
name: rumpus
description: "A real-time multiplayer game server: lose any process, and no game loses a move."
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
