"""The HTTP routes, and the door to the WebSocket."""
