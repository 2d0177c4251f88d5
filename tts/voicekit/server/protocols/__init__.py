"""The hosted services' protocols, a file each."""
