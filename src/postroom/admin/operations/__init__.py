"""What operators change. Each change is recorded in the table `actions`."""
