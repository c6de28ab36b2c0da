"""Two workflows with their tests: a trip that is booked, and a file that is imported."""
