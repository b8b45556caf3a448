"""What travels on the bus: entries go up a stream, and updates come down a channel."""
