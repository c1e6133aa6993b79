"""What baskets reveal."""
