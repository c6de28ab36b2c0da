"""What an app declares, checked and fixed at start-up."""
