"""What the lab's steps share."""
