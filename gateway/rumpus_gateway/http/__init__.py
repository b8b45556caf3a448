"""The HTTP routes, and the check on requests for a WebSocket."""
