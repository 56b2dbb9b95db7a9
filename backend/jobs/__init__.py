"""Durable background jobs, the embedded broker, and the supervisor of `serve`."""
