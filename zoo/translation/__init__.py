"""Machine translation of a file: round trips, and foreign comments into English."""
