"""From labels to models: samples, hard-negative rounds, and the primer."""
