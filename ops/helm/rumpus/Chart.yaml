apiVersion: v2
name: rumpus
description: "A real-time multiplayer game server: lose any process, and no game loses a move."
type: application
# Both are the version in pyproject.toml. The image's tag is appVersion, unless `image.tag` is set.
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
