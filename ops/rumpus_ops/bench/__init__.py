"""`rumpus bench`: the load test."""
