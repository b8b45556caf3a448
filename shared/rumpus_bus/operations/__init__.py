"""What an operator can ask of an installation. These return values, and print nothing."""
