"""The public face of Rumpus: messages, the game interface, a client and a test table."""
