"""From a plan to what a user gets. It knows each kind by its record alone."""
