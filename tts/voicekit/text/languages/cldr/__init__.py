"""Rules that Spanish, German and French share, over a pack of each one's words and grammar."""
