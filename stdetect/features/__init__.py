"""Cell histograms of gradients and flow, their integrals, and the bank of cuboid features."""
