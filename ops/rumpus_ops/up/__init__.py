"""`rumpus up`: the whole stack on one machine."""
