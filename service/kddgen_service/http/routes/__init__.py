"""What the routes do, and how they are described."""
