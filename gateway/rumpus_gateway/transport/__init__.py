"""From a socket's bytes to its requests, one at a time, and back."""
