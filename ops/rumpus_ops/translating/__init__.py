"""`rumpus translate`: finds the texts that players read, and keeps their PO files up to date."""
