"""How requests and their answers travel, and share the machine."""
