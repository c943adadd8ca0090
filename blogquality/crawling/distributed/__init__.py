"""Share a run's visits among the processes of one machine, and among machines through Redis."""
