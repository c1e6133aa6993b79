"""Where baskets come from: data sets and a simulated shop."""
