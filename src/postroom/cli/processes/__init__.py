"""Starting, replacing and stopping the processes of a command that keeps running."""
