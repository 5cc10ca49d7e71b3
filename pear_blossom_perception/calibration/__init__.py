"""From trial runs and hand counts to the controller's parameters."""
