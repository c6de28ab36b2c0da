"""Sample apps and aggregates that the tests of several folders use."""
