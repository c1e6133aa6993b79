"""Plots and widgets: the only importers of matplotlib and ipywidgets."""
