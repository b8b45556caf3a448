"""The gateway's side of the bus."""
