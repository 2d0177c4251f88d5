"""The process that we run in: its cores, its threads, and its forks."""
