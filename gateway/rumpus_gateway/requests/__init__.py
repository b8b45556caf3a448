"""What each request means."""
