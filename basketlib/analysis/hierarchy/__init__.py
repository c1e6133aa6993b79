"""From baskets to distances between items, to a tree, to scores for that tree."""
