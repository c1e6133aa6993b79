"""Baskets, their counts and the measures on them. Imports no other layer."""
