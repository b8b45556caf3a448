"""Who is online, who is searching, and who plays whom."""
