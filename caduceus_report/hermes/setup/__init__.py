"""The history of what the agent is set up with: scripts, plugin and hook code, jobs and settings."""
