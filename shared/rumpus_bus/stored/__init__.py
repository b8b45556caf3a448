"""What is kept in Redis, other than the services' own items."""
