"""Speaks WebHDFS, and reads Hadoop's settings."""
