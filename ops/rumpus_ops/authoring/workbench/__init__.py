"""`rumpus dev`: a gateway, a matchmaker and a worker in one process, with a page that looks inside."""
