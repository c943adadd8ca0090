"""What owners allow and forbid: licences, and reservations against archiving and mining."""
