"""The picture of an app that the console and `postroom graph` show."""
